summary: A playbook runs the os_hardening role on the nodes, and nothing overrides its ip_forward of 0.
family: node
source: https://github.com/dev-sec/ansible-collection-hardening/issues/213
level: warning
at:
- inventory/prod/group_vars/all/hardening.yml:1
- harden.yml:5
mentions: []
