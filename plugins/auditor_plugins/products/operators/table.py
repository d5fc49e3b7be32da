"""What well-known controllers make. A plugin adds rows with `cluster_auditor_operators`."""

from auditor.api import Operator

_OWN_NAMES = ("{name}", "{name}-*")
# The Prometheus operator copies an object's own labels to its StatefulSet, and not to the pods.
_OF_PROMETHEUS = (
    *("app", "prometheus", "alertmanager", "operator.prometheus.io/*", "controller-revision-hash"),
    *(f"app.kubernetes.io/{key}" for key in ("name", "instance", "managed-by", "version")),
    *("statefulset.kubernetes.io/*", "apps.kubernetes.io/*", "topology.kubernetes.io/*"),
    "pod-template-generation",
)

# Groups whose objects configure something, and make neither pods nor Services.
_CONFIGURATION = (
    *("*cert-manager.io", "*external-secrets.io", "bitnami.com", "metallb.io", "cilium.io"),
    *("*projectcalico.org", "traefik.io", "traefik.containo.us", "*.istio.io", "projectcontour.io"),
    *("*.toolkit.fluxcd.io", "*.config.k8s.io", "kubeadm.k8s.io", "*kyverno.io", "*gatekeeper.sh"),
    *("autoscaling.k8s.io", "snapshot.storage.k8s.io", "externaldns.k8s.io", "volsync.backube"),
    *("cloud.google.com", "networking.gke.io", "elbv2.k8s.aws", "secrets-store.csi.x-k8s.io"),
    *("route.openshift.io", "policy.linkerd.io", "gateway.envoyproxy.io", "onepassword.com"),
    *("helm.cattle.io", "backstage.io", "k3d.io", "kind.x-k8s.io"),
)

# The first row that matches an object is used.
OPERATORS = (
    Operator("monitoring.coreos.com", "PrometheusRule"),
    Operator(
        "monitoring.coreos.com",
        "Prometheus*",
        labels=(
            "prometheus={name}",
            "operator.prometheus.io/*",
            "app*=prometheus",
            "app*=prom*-agent",
        ),
        services=("prometheus-operated", "prometheus-agent-operated"),
        name_labels=("prometheus", "operator.prometheus.io/name"),
        all_keys=_OF_PROMETHEUS,
    ),
    Operator(
        "monitoring.coreos.com",
        "Alertmanager",
        labels=("alertmanager={name}", "app*=alertmanager"),
        services=("alertmanager-operated",),
        name_labels=("alertmanager",),
        all_keys=_OF_PROMETHEUS,
    ),
    Operator(
        "monitoring.coreos.com",
        "ThanosRuler",
        labels=("thanos-ruler={name}", "app*=thanos-ruler"),
        services=("thanos-ruler-operated",),
    ),
    Operator("monitoring.coreos.com"),
    Operator(
        "postgresql.cnpg.io",
        "Cluster",
        ("cnpg.io/*", "postgresql={name}"),
        _OWN_NAMES,
        name_labels=("cnpg.io/cluster",),
    ),
    Operator(
        "postgresql.cnpg.io",
        "Pooler",
        ("cnpg.io/*",),
        ("{name}",),
        name_labels=("cnpg.io/poolerName",),
    ),
    Operator("postgresql.cnpg.io"),
    Operator(
        "acid.zalan.do",
        "postgresql",
        ("cluster-name={name}", "application=spilo"),
        _OWN_NAMES,
        name_labels=("cluster-name",),
    ),
    Operator("postgres-operator.crunchydata.com", "*", ("postgres-operator.*",), _OWN_NAMES),
    Operator(
        "rabbitmq.com",
        "RabbitmqCluster",
        ("app.kubernetes.io/name={name}", "app.kubernetes.io/*=rabbitmq"),
        ("{name}", "{name}-nodes"),
    ),
    Operator("kafka.strimzi.io", "KafkaTopic"),
    Operator("kafka.strimzi.io", "KafkaUser"),
    Operator(
        "kafka.strimzi.io",
        "Kafka",
        ("strimzi.io/*",),
        _OWN_NAMES,
        name_labels=("strimzi.io/cluster",),
    ),
    Operator("kafka.strimzi.io", "*", ("strimzi.io/*",), _OWN_NAMES),
    Operator(
        "elasticsearch.k8s.elastic.co",
        "Elasticsearch",
        ("*.k8s.elastic.co/*",),
        _OWN_NAMES,
        name_labels=("elasticsearch.k8s.elastic.co/cluster-name",),
    ),
    Operator("*.k8s.elastic.co", "*", ("*.k8s.elastic.co/*",), _OWN_NAMES),
    Operator("ceph.rook.io", "*", ("app=rook-ceph-*", "rook_*"), ("rook-ceph-*",)),
    Operator(
        "minio.min.io",
        "Tenant",
        ("v1.min.io/*",),
        ("minio", *_OWN_NAMES),
        name_labels=("v1.min.io/tenant",),
    ),
    Operator("k8s.keycloak.org", "Keycloak", ("app=keycloak",), _OWN_NAMES),
    Operator("grafana.integreatly.org", "Grafana", ("app={name}",), _OWN_NAMES),
    Operator("grafana.integreatly.org"),
    Operator("operator.victoriametrics.com", "*Scrape"),
    Operator("operator.victoriametrics.com", "VMRule"),
    Operator("kubevirt.io", "*", ("*kubevirt.io/*",), ()),
    Operator("apps.kubeblocks.io", "Cluster", ("apps.kubeblocks.io/*",), _OWN_NAMES),
    Operator("flagger.app", "Canary", ("*=*-primary",), _OWN_NAMES),
    Operator("serving.knative.dev", "Service", ("serving.knative.dev/*",), _OWN_NAMES),
    Operator("operator.tigera.io", "*", ("k8s-app=calico-*",), ("calico-*",), any_namespace=True),
    Operator("install.istio.io", "*", ("istio=*", "app=istio*"), ("istio*",), any_namespace=True),
    Operator(
        "gateway.networking.k8s.io",
        "Gateway",
        labels=(
            "gateway.networking.k8s.io/*",
            "gateway.envoyproxy.io/*",
            "istio.io/gateway-name=*",
        ),
        services=("{name}-istio", "{name}-nginx", "cilium-gateway-{name}", "envoy-*-{name}-*"),
        any_namespace=True,
    ),
    Operator("gateway.networking.k8s.io"),
    Operator("argoproj.io", "ArgoCD", ("app.kubernetes.io/name={name}-*",), _OWN_NAMES),
    Operator("argoproj.io", "EventSource", ("eventsource-name={name}",), _OWN_NAMES),
    Operator("argoproj.io", "App*"),
    Operator("argoproj.io", "*AnalysisTemplate"),
    Operator("keda.sh", "*Authentication"),
    Operator("keda.sh", "ScaledObject"),
    *(Operator(group) for group in _CONFIGURATION),
)
