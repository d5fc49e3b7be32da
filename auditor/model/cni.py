"""Network plugins: which are installed, and how nodes are told to use them."""

from collections.abc import Sequence

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.model.addresses import Network
from auditor.model.doubts import Doubt
from auditor.model.resources import Resource
from auditor.model.settings import Setting

# Whether the plugin's accepts go to the end of FORWARD, behind a host firewall's rules.
APPENDS_ACCEPTS = Setting[bool]("the place of the network plugin's accepts")


class PodNetwork(Struct, frozen=True, eq=False):
    """A network plugin that gives pods their interface and address, not one chained to another.

    `owner` is the object that installs it; `None` where an installer does.
    """

    name: str
    at: Field
    owner: Resource | None = None


class CniFile(Struct, frozen=True, eq=False):
    """`plugin` names the first of its chain. `fault` says why the runtime cannot load it.

    `shipped_with` is the container runtime whose stock network it describes, if any.
    """

    name: str
    plugin: str
    at: Field
    fault: str = ""
    shipped_with: str = ""

    @property
    def network(self) -> str:
        """What messages call the network that it sets up."""
        return f"{self.shipped_with}'s own {self.plugin}" if self.shipped_with else self.plugin


class UnversionedChain(Struct, frozen=True, eq=False):
    """A CNI configuration without `cniVersion`. `name` is its file or ConfigMap."""

    name: str
    at: Field
    length: int


class CniFolder(Struct, frozen=True, eq=False):
    """A node's CNI configuration, in the order in which the runtime considers it."""

    files: tuple[CniFile, ...]


class PluginConflict(Struct, frozen=True, eq=False):
    """Settings with which a network plugin does not start, or does not route.

    `cause` completes "NAME does not work:". `other` is the setting that `at` conflicts with.
    """

    plugin: str
    cause: str
    remedy: str
    at: Field
    other: Field | None = None
    unless: Sequence[Doubt] = ()


class IdleFeature(Struct, frozen=True, eq=False):
    """A feature that is asked for at `at`, while what it needs at `other` is off.

    The plugin runs. Unless the feature is `known_to_fail`, it is only unsupported.
    """

    cause: str
    remedy: str
    at: Field
    other: Field
    known_to_fail: bool = True


class AddedPlugin(Struct, frozen=True, eq=False):
    """A CNI plugin that works on top of the pod network's. `loss` is what pods do without it.

    `folders` are those of the node in which it may put its configuration; empty if not known.
    One that `delegates` finds the other plugins itself, in place of the runtime.
    """

    name: str
    at: Field
    loss: str
    folders: tuple[Field, ...] = ()
    delegates: bool = False


# Whether the network plugin carries out a pod's hostPort. `by` says why not.
HOST_PORTS = Setting[bool]("hostPort support")
# Whether the pods' bridge may send a packet back to the pod that it came from.
HAIRPIN = Setting[bool]("hairpin mode")
# Whether what pods send out of the cluster gets their node's address. One claim for each pool.
MASQUERADES = Setting[bool]("masquerading of pod traffic")
# Destinations that the plugin reaches by plain routes, and so does not masquerade.
NATIVE_RANGE = Setting[Network]("native routing range")
# Whether the plugin itself announces the `externalIPs` of Services.
ANNOUNCES_EXTERNAL_IPS = Setting[bool]("announcement of external IPs")
# Whether nodes of one subnet send to each other without the tunnel.
SKIPS_TUNNEL = Setting[bool]("direct routes within a subnet")
# The plugin that sends pods' packets past the host's routing and netfilter.
BYPASSES_HOST_STACK = Setting[str]("eBPF host routing")
# The plugin that renames every other file in the CNI folder.
OWNS_CNI_FOLDER = Setting[str]("exclusive CNI configuration")
# The plugin whose packets the kernel's check of source addresses would drop.
NEEDS_RP_FILTER_OFF = Setting[str]("need for rp_filter to be off")
# How the plugin is told to pick a node's address, as `method` or `method=argument`.
ADDRESS_DETECTION = Setting[str]("detection of a node's address")
# The MTU of pods' interfaces, and that which a plugin is told the nodes' network has.
POD_MTU = Setting[int]("pod MTU")
UNDERLAY_MTU = Setting[int]("underlay MTU")

# The folders in which the container runtime looks for CNI binaries, and for their configuration.
RUNTIME_BIN_DIRS = Setting[tuple[str, ...]]("the runtime's CNI binary folders")
RUNTIME_CONF_DIRS = Setting[tuple[str, ...]]("the runtime's CNI configuration folder")
# Those into which a network plugin puts them. `by` names the plugin.
PLUGIN_BIN_DIR = Setting[str]("the plugin's CNI binary folder")
PLUGIN_CONF_DIR = Setting[str]("the plugin's CNI configuration folder")
