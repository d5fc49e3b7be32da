"""Settings that decide whom the cluster's DNS asks about outside names."""

from auditor.documents.fields import Field
from auditor.model.settings import Setting

# The file that the kubelet copies into pods with `dnsPolicy: Default`.
RESOLV_CONF = Setting[str]("resolvConf")
# The `nameserver` lines of a node's /etc/resolv.conf.
NODE_RESOLVERS = Setting[tuple[Field, ...]]("the node's resolvers")
