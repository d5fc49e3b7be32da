summary: A pasted iptables -vL shows that Docker left FORWARD at DROP, and nothing accepts new pod traffic.
family: forward
source: https://github.com/kubernetes/kubernetes/issues/108718
level: error
at:
- nodes/vm2/iptables.txt:5
mentions: []
