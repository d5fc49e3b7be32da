summary: The webhook's Service takes the release's prefix, and the names in its certificate do not.
family: ingress
source: https://github.com/zilliztech/milvus-operator/pull/513
level: warning
at:
- templates/webhook.yaml:12
- templates/webhook.yaml:13
- templates/webhook.yaml:14
- templates/certificate.yaml:16
- templates/certificate.yaml:17
mentions: []
args:
- --release-name
- prod
- -n
- policy
