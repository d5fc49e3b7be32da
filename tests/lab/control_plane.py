"""Starts etcd, the API server, the controller manager and the scheduler."""

import json
import secrets
import shutil
from contextlib import ExitStack, contextmanager

from tests.lab.api import Api
from tests.lab.processes import daemon, run

VERSION = "1.34"
GATEWAY = "192.0.2.1"
SERVICE_RANGE = "10.233.0.0/18"
POD_RANGE = "10.233.64.0/18"

_SERVER = f"{GATEWAY}:6443"
_ETCD = "http://127.0.0.1:2379"
# Without the node lifecycle controller, nodes that have no kubelet stay Ready.
_CONTROLLERS = (
    "cronjob,daemonset,deployment,endpointslice,job,replicaset,replicationcontroller,statefulset"
)


@contextmanager
def control_plane(folder, *, controllers=True):
    """A new and empty cluster, as its `Api`."""
    token = secrets.token_hex(16)
    api = Api(_SERVER, token, _write_kubeconfig(folder, token))
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, folder)
        stack.callback(api.disconnect)

        def start(program, *flags):
            started = daemon(folder / f"{program}.log", program, *flags)
            api.daemons.append(stack.enter_context(started))

        urls = (f"--{use}-client-urls={_ETCD}" for use in ("listen", "advertise"))
        start("etcd", f"--data-dir={folder}/etcd", *urls)
        start("kube-apiserver", *_server_flags(folder, token))
        api.wait_for("the API server", api.is_ready)
        api.wait_for("its own Service", lambda: api.items("v1", "Service", "default"))
        api.add_namespace("lab")
        if controllers:
            flags = [f"--kubeconfig={api.kubeconfig}", "--leader-elect=false", "--secure-port=0"]
            flags += ["--kube-api-qps=500", "--kube-api-burst=500"]
            start("kube-scheduler", *flags)
            flags += [f"--controllers={_CONTROLLERS}", "--concurrent-service-endpoint-syncs=1"]
            start("kube-controller-manager", *flags)
        yield api


def _server_flags(folder, token):
    key, tokens = folder / "accounts.key", folder / "tokens.csv"
    run("openssl", "ecparam", "-name", "prime256v1", "-genkey", "-noout", "-out", key)
    tokens.write_text(f"{token},admin,1,system:masters\n")
    return [
        f"--etcd-servers={_ETCD}",
        f"--cert-dir={folder}/certificates",
        f"--bind-address={GATEWAY}",
        f"--advertise-address={GATEWAY}",
        f"--token-auth-file={tokens}",
        f"--service-account-key-file={key}",
        f"--service-account-signing-key-file={key}",
        "--service-account-issuer=https://kubernetes.default.svc",
        f"--service-cluster-ip-range={SERVICE_RANGE}",
        "--disable-admission-plugins=TaintNodesByCondition,ServiceAccount",
    ]


def _write_kubeconfig(folder, token):
    server = {"server": f"https://{_SERVER}", "insecure-skip-tls-verify": True}
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "lab", "cluster": server}],
        "users": [{"name": "lab", "user": {"token": token}}],
        "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "lab"}}],
        "current-context": "lab",
    }
    path = folder / "kubeconfig"
    path.write_text(json.dumps(config))
    return path
