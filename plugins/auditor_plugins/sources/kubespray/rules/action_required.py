"""An upgrade crosses a change that asks something of this inventory's owner.

kubespray lists these as "action required". In 2.28 Cilium moves from manifests to its chart, and
2.23 stops reading the old registry mirrors. Some come with a Kubernetes release: 1.25 has no
PodSecurityPolicy, and the kubelet of 1.35 does not start on cgroup v1.

Do what the finding says before the step. It is a note where only the hosts can tell. Saved output
of `kubectl get nodes -o wide` decides whether their systems and kernels will do.
"""

from collections.abc import Callable, Iterator

from msgspec import Struct

from auditor.api import Cluster, Finding, Label, Level, change_rule, settings
from auditor.model.versions import Behaviour, kubernetes
from auditor.network.change.versions import version_step
from auditor_plugins.sources.kubespray import versions
from auditor_plugins.sources.kubespray.host_requirements import host_faults, kernel_faults
from auditor_plugins.sources.kubespray.inventory import Inventory, upgraded_inventories
from auditor_plugins.sources.kubespray.variable_names import is_in_use


class Action(Struct, frozen=True):
    """It is due if the upgrade `brings` a behaviour, and the variable `name` passes a test.

    It is `done` where that variable is set to other than its default. One that is `only_stated`
    does not concern an inventory that leaves `name` to its default.
    """

    brings: Behaviour
    name: str
    when: Callable[[object], object]
    level: Level
    message: str
    help: str
    done: str = ""
    only_stated: bool = False


def _is(*values: object) -> Callable[[object], bool]:
    return lambda value: value in values


def _has_own_mirror(value: object) -> bool:
    return bool(value) and value != {"docker.io": "https://registry-1.docker.io"}


_ACTIONS = (
    *(
        Action(
            versions.REGISTRY_MIRRORS_LISTED,
            name,
            _has_own_mirror,
            Level.WARNING,
            f"containerd loses the registries of `{name}`, so images from them may not be pulled",
            "list them in `containerd_registries_mirrors`",
            done="containerd_registries_mirrors",
        )
        for name in ("containerd_registries", "containerd_insecure_registries")
    ),
    *(
        Action(
            brings,
            "ingress_nginx_enabled",
            bool,
            Level.NOTE,
            message,
            help,
            "ingress_nginx_version",
        )
        for brings, message, help in (
            (
                versions.INGRESS_NEEDS_CLASS,
                "ingress-nginx ignores Ingresses that name no class",
                "give each Ingress its class",
            ),
            (
                versions.INGRESS_SNIPPETS_OFF,
                "ingress-nginx no longer takes snippet annotations by default",
                "if you use any, set `allow-snippet-annotations` in `ingress_nginx_configmap`",
            ),
            (
                versions.INGRESS_VALIDATES_STRICTLY,
                "ingress-nginx turns down snippets, and paths with special characters",
                "if an Ingress has such, set `annotations-risk-level` or "
                "`strict-validate-path-type` in `ingress_nginx_configmap`",
            ),
        )
    ),
    *(
        Action(
            versions.CRIO_REGISTRIES_DESCRIBED,
            name,
            bool,
            Level.WARNING,
            f"CRI-O loses the registries of `{name}`, so images from them may not be pulled",
            "describe them in `crio_registries`",
        )
        for name in ("crio_registries_mirrors", "crio_insecure_registries")
    ),
    *(
        Action(
            versions.RESERVATIONS_NEED_SWITCH,
            name,
            bool,
            Level.NOTE,
            f"the kubelet is no longer given `{name}`",
            "set `kube_reserved: true`, which also gives the daemons a cgroup of their own",
            done="kube_reserved",
            only_stated=True,
        )
        for owner in ("kube", "kube_master")
        for name in (f"{owner}_memory_reserved", f"{owner}_cpu_reserved")
    ),
    Action(
        versions.REGISTRY_WITHOUT_PROXY,
        "registry_enabled",
        bool,
        Level.NOTE,
        "the proxy that serves the registry on each node's own port is no longer installed",
        "pull through the registry's Service; see `registry_service_type`",
        done="registry_service_type",
    ),
    Action(
        versions.CERT_MANAGER_SERVES_ONLY_V1,
        "cert_manager_enabled",
        bool,
        Level.NOTE,
        "cert-manager no longer serves or reads its alpha and beta APIs",
        "write `cert-manager.io/v1`, and run `cmctl upgrade migrate-api-version` first",
        done="cert_manager_version",
    ),
    Action(
        versions.VOLUME_PROVISIONER_ON_WORKERS,
        "local_volume_provisioner_enabled",
        bool,
        Level.NOTE,
        "the local volume provisioner no longer tolerates the control plane's taint",
        "to keep it there, set `local_volume_provisioner_tolerations`",
        done="local_volume_provisioner_tolerations",
    ),
    Action(
        versions.DOCKER_THROUGH_CRI,
        "container_manager",
        _is("docker"),
        Level.NOTE,
        "the kubelet reaches Docker through cri-dockerd, which is installed on each node",
        "point whatever uses `dockershim.sock` at `cri-dockerd.sock`",
        done="cri_dockerd_enabled",
    ),
    Action(
        versions.CALICO_PEERS_KEEP_NAT,
        "peer_with_router",
        bool,
        Level.WARNING,
        "peering with a router no longer switches NAT off, so pods lose their source address",
        "to keep what runs, set `nat_outgoing: false`",
        done="nat_outgoing",
    ),
    Action(
        versions.OPEN_FILES_LIMITED,
        "container_manager",
        _is("containerd"),
        Level.NOTE,
        "new containers may open at most 65535 files",
        "for more, set `containerd_base_runtime_spec_rlimit_nofile`",
        done="containerd_base_runtime_spec_rlimit_nofile",
    ),
    Action(
        versions.CILIUM_LIMITS_APPLIED,
        "kube_network_plugin",
        _is("cilium"),
        Level.NOTE,
        "Cilium's agents are limited to 500M of memory, which they were not since 2.28",
        "if they use more, set `cilium_memory_limit`",
        done="cilium_memory_limit",
    ),
    Action(
        versions.CILIUM_WITHOUT_PROBE,
        "cilium_kube_proxy_replacement",
        _is("probe"),
        Level.ERROR,
        "Cilium's agents will not start: they no longer have the mode `probe`",
        "write `partial`, or `strict` to do without kube-proxy",
        done="cilium_version",
    ),
    Action(
        versions.CALICO_HOST_LOCAL_IS_BOOLEAN,
        "calico_ipam_host_local",
        lambda value: not value,
        Level.WARNING,
        "Calico changes to its own address allocator: any value here used to mean host-local",
        "to keep what runs, write `true`",
        only_stated=True,
    ),
    Action(
        versions.CRIO_RUNS_CRUN,
        "container_manager",
        _is("crio"),
        Level.NOTE,
        "CRI-O runs containers with crun instead of runc",
        "to keep it, set `runc_enabled: true` and `crio_default_runtime: runc`",
        done="crio_default_runtime",
    ),
    Action(
        versions.BALANCER_NAME_DROPPED,
        "loadbalancer_apiserver",
        bool,
        Level.WARNING,
        "the API server is no longer called lb-apiserver.kubernetes.local, in kubeconfigs or in "
        "new certificates",
        "to keep what runs, set `apiserver_loadbalancer_domain_name` to that name",
        done="apiserver_loadbalancer_domain_name",
    ),
    Action(
        versions.UNPACKED_LAYERS_KEPT,
        "containerd_discard_unpacked_layers",
        bool,
        Level.NOTE,
        "containerd keeps the layers that it has unpacked, so images take more room",
        "delete the line, which has no effect from containerd 2.1",
        done="containerd_version",
        only_stated=True,
    ),
    Action(
        versions.BRINGS_ETCD_3_6,
        "kube_version",
        bool,
        Level.NOTE,
        "kubespray takes etcd to 3.6, which has no v2 store and does not simply go back",
        "save a snapshot of etcd first",
        done="etcd_version",
    ),
    Action(
        kubernetes.CLOUD_PROVIDERS_OFF,
        "cloud_provider",
        _is("azure", "gce", "vsphere"),
        Level.WARNING,
        "the built-in cloud providers are switched off, and the kubelet does not start with one",
        "move to the external provider first",
        done="kube_feature_gates",
    ),
    Action(
        versions.NO_NODE_TOKENS,
        "kube_token_auth",
        bool,
        Level.NOTE,
        "kubespray no longer makes static tokens for the nodes",
        "keep the token file yourself, on new control-plane hosts too",
    ),
    Action(
        versions.CILIUM_FROM_CHART,
        "kube_network_plugin",
        _is("cilium"),
        Level.WARNING,
        "Cilium is now installed from its chart, which does not take over the running objects",
        "set `cilium_remove_old_resources: true` for this run only, and plan for an outage of "
        "the pod network",
        done="cilium_remove_old_resources",
    ),
    Action(
        versions.CRIO_DROPS_CAPABILITIES,
        "container_manager",
        _is("crio"),
        Level.NOTE,
        "containers lose the capabilities NET_RAW and SYS_CHROOT, so `ping` may fail in them",
        "add them to the pods that need them, or to `crio_default_capabilities`",
        done="crio_default_capabilities",
    ),
    Action(
        versions.HOSTS_FILE_LEFT_ALONE,
        "loadbalancer_apiserver",
        bool,
        Level.NOTE,
        "the name of the API server's load balancer is no longer written to /etc/hosts",
        "make `apiserver_loadbalancer_domain_name` resolve before you add a host",
    ),
    Action(
        versions.COREDNS_RUNS_ANYWHERE,
        "dns_mode",
        _is("coredns", "coredns_dual"),
        Level.NOTE,
        "CoreDNS no longer prefers the control-plane nodes",
        "to keep it there, set `coredns_affinity`",
        done="coredns_affinity",
    ),
    Action(
        versions.CILIUM_GIVEN_API_SERVER,
        "kube_network_plugin",
        _is("cilium"),
        Level.NOTE,
        "Cilium now reaches the API server at `kube_apiserver_global_endpoint`",
        "check that every node reaches that address without Cilium",
    ),
    Action(
        kubernetes.DYNAMIC_KUBELET_CONFIG_DEPRECATED,
        "dynamic_kubelet_configuration",
        bool,
        Level.ERROR,
        "kubespray stops on `dynamic_kubelet_configuration`",
        "switch it off, and use `kubelet_config_extra_args`",
    ),
    Action(
        kubernetes.POD_SECURITY_POLICY_REMOVED,
        "podsecuritypolicy_enabled",
        bool,
        Level.ERROR,
        "the API server will not start: it no longer has the PodSecurityPolicy admission plugin",
        "move to Pod Security Admission, and set `podsecuritypolicy_enabled: false`",
    ),
    Action(
        kubernetes.CGROUP_V1_REFUSED,
        "kube_version",
        bool,
        Level.NOTE,
        "the kubelet no longer starts on a host with cgroup v1",
        "check that `stat -fc %T /sys/fs/cgroup` prints cgroup2fs on each, or set "
        "`kubelet_fail_cgroup_v1: false`",
        done="kubelet_fail_cgroup_v1",
    ),
)


@change_rule("kubespray-action-required", level=Level.WARNING, family="upgrade")
def check(old: Cluster, new: Cluster) -> Iterator[Finding]:
    step = version_step(old, new, settings.KUBERNETES_VERSION)
    for action in _ACTIONS:
        if action.brings.product == kubernetes.KUBERNETES.name:
            crossing = new.facts(Inventory) if step and step.brings(action.brings) else ()
        else:
            crossing = [
                after
                for before, after in upgraded_inventories(old, new)
                if after.release.has(action.brings) and not before.release.has(action.brings)
            ]
        for inventory in crossing:
            yield from _due(action, inventory)
    for before, after in upgraded_inventories(old, new):
        yield from host_faults(new, before, after)
    if step and step.brings(kubernetes.KERNEL_4_19_REQUIRED):
        for inventory in new.facts(Inventory):
            yield from kernel_faults(new, inventory)


def _due(action: Action, inventory: Inventory) -> Iterator[Finding]:
    variable = inventory[action.name]
    done = inventory[action.done or action.name]
    is_done = (
        action.done and done.stated and done.value != inventory.release.defaults.get(done.name)
    )
    is_set = variable.stated if action.only_stated else variable.defined
    is_used = is_in_use(action.name, inventory.variables(inventory.first_control_plane))
    if is_set and is_used and variable.known and action.when(variable.value) and not is_done:
        at = variable.field.key if isinstance(variable.value, dict) else variable.field
        since = f"{action.brings.product} {action.brings.first}"
        yield Finding(
            f"with {since}, {action.message}", Label(at), help=action.help, level=action.level
        )
