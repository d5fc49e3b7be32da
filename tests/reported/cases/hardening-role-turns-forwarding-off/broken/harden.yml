- name: Harden the nodes
  hosts: k8s_cluster
  become: true
  roles:
    - devsec.hardening.os_hardening
