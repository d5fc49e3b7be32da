summary: The node joined anew and got another subnet; cni0 still has the old one's address.
family: cni
source: https://github.com/flannel-io/flannel/issues/1850
level: warning
at:
- nodes/w1/run/flannel/subnet.env:2
- nodes/w1/ip-addr.txt:8
- nodes/w1/ip-addr.txt:9
mentions: []
