summary: >-
  The edge proxy is pinned to control-plane nodes but tolerates only the old master taint, so from
  1.24 it runs nowhere.
family: upgrade
level: warning
at:
  - nodes.yaml:11
  - edge.yaml:16
  - edge.yaml:17
  - edge.yaml:18
mentions: ["node-role.kubernetes.io/control-plane"]
source: https://github.com/elastisys/compliantkubernetes-apps/issues/970
