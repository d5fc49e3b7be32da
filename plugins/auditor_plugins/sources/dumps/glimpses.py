"""Makes objects of kubectl's tables. What a table leaves out is unknown, never absent."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from auditor.api import Field, Resource
from auditor.documents.assembled import Implied, assemble
from auditor.model.addresses import parse_address
from auditor.model.resources import UNSHOWN
from auditor_plugins.sources.dumps.listings import Row

_Shape = dict[str, Any]
_NOTHING = ("", "<none>", "<pending>", "<unset>")
_SOME_SELECTOR = "<selector not shown>"  # it must not equal the labels that are not shown
_PORT = r"(\d{1,5})(?::(\d{1,5}))?/(TCP|UDP|SCTP)"
_PHASES = {"Completed": "Succeeded", "Evicted": "Failed", "Pending": "Pending"}
_NODE_STATES = {"Ready": "True", "NotReady": "Unknown"}
_NODE_INFO = {"kubeletVersion": "VERSION", "osImage": "OS-IMAGE", "kernelVersion": "KERNEL-VERSION"}
# kube-proxy's comments, which show a policy that the table does not.
_POLICY_SIGNS = {
    "external": {
        "Local": r'"(?:route LOCAL traffic for {0} |{0} health check node port")'
        r'|KUBE-EXTERNAL-SERVICES .*"{0} has no local endpoints"',
        "Cluster": r'"masquerade traffic for {0} external destinations"',
    },
    "internal": {
        "Local": r'KUBE-SERVICES .*"{0} (?:has no local endpoints"|cluster IP".* -j KUBE-SVL-)'
    },
}


def objects(rows: Sequence[Row], path: str, rules: str) -> Iterator[Resource]:
    """`rules` are those of kube-proxy that the same paste shows."""
    merged = _merged(rows)
    # A masked address may stand for several pods, and one that has ended has given its own up.
    pods = (row for row in merged if row.kind == "Pod" and row.text("STATUS") == "Running")
    nodes = {row.text("IP"): _shown(row, "NODE") for row in pods if parse_address(row.text("IP"))}
    for row in merged:
        if row.kind == "Service":
            yield _object(row, "Service", _service(row, rules), path)
            if row.ports and all("Endpoints" in port for port in row.ports):
                listed = [(_port_name(port), port["Endpoints"]) for port in row.ports]
                yield _object(row, "Endpoints", _endpoints(listed, nodes), path)
        elif row.kind == "Endpoints":
            listed = [(UNSHOWN, row.cells["ENDPOINTS"])]
            yield _object(row, row.kind, _endpoints(listed, nodes), path)
        elif row.kind == "NetworkPolicy":
            yield _object(row, row.kind, {"spec": UNSHOWN}, path, "networking.k8s.io/v1")
        else:
            yield _object(row, row.kind, _pod(row) if row.kind == "Pod" else _node(row), path)


def _merged(rows: Sequence[Row]) -> list[Row]:
    """People list one object several times, with other columns. The later cell counts."""
    found: dict[tuple[str, str | None, str], Row] = {}
    for row in rows:
        earlier = found.get(key := (row.kind, row.namespace, row.name), row)
        command = earlier.command if _selected_by(earlier) else row.command
        found[key] = Row(row.kind, earlier.cells | row.cells, command, row.ports or earlier.ports)
    return list(found.values())


def _object(row: Row, kind: str, shape: _Shape, path: str, api: str = "v1") -> Resource:
    metadata = {"name": row.name, "namespace": row.namespace, "resourceVersion": UNSHOWN}
    whole = {"apiVersion": api, "kind": kind, **shape, "metadata": metadata}
    metadata["labels"] = shape.get("metadata", {}).get("labels")
    root = assemble(Implied(row.cells["NAME"], whole)).root
    return Resource(root, api, kind, row.name, None if kind == "Node" else row.namespace, path)


def _shown(row: Row, column: str) -> Field | None:
    return None if row.text(column) in _NOTHING else row.cells[column]


def _pairs(text: str) -> dict[str, str]:
    return dict(re.findall(r"(?:^|,)([\w./-]+)==?([^,]*)", text))


def _selected_by(row: Row) -> dict[str, str]:
    return _pairs(row.command.option("-l", "--selector"))


def _labels(row: Row, column: str, known: dict[str, str]) -> object:
    if column not in row.cells:
        return {UNSHOWN: UNSHOWN} | known
    return Implied(row.cells[column], _pairs(row.text(column)) or None)


def _service(row: Row, rules: str) -> _Shape:
    kind = row.text("TYPE")
    addresses = re.sub(r" \(\w+\)| ", "", row.text("EXTERNAL-IP")).split(",")
    addresses = [address for address in addresses if address not in _NOTHING]
    spec: _Shape = {
        "type": row.cells.get("TYPE"),
        "clusterIP": _shown(row, "CLUSTER-IP"),
        "selector": _labels(row, "SELECTOR", {UNSHOWN: _SOME_SELECTOR}),
        "ports": list(map(_described_port, row.ports)) or _listed_ports(row.text("PORT(S)")),
        "internalTrafficPolicy": _policy(row, "internal", rules),
    }
    if kind in ("NodePort", "LoadBalancer") or (addresses and kind == "ClusterIP"):
        spec["externalTrafficPolicy"] = _policy(row, "external", rules) or UNSHOWN
    if kind == "ExternalName":
        return {"spec": spec | {"externalName": next(iter(addresses), UNSHOWN)}}
    if kind != "LoadBalancer":
        return {"spec": spec | {"externalIPs": addresses or None}}
    ingress = [{"ip" if parse_address(each) else "hostname": each} for each in addresses]
    return {"spec": spec, "status": {"loadBalancer": {"ingress": ingress}}}


def _policy(row: Row, side: str, rules: str) -> Field | str | None:
    cell = row.cells.get
    if stated := cell(f"{side.title()} Traffic Policy") or cell(f"{side}TrafficPolicy"):
        return stated
    namespace = re.escape(row.namespace) if row.namespace else r"[\w-]+"
    port = rf"{namespace}/{re.escape(row.name)}(?::[\w-]*)?"
    signs = _POLICY_SIGNS[side].items() if row.name in rules else ()
    return next((policy for policy, sign in signs if re.search(sign.format(port), rules)), None)


def _listed_ports(text: str) -> list[_Shape]:
    return [
        {
            "name": UNSHOWN,
            "port": int(number),
            "nodePort": int(node_port) if node_port else None,
            "protocol": protocol,
            "targetPort": UNSHOWN,
        }
        for number, node_port, protocol in re.findall(_PORT, text)
    ]


def _port_name(entries: dict[str, Field]) -> str:
    return entries["Port"].text.rpartition(" ")[0].strip().replace("<unset>", "")


def _described_port(entries: dict[str, Field]) -> _Shape:
    def value(key: str) -> Field | None:
        if key not in entries:
            return None
        text = entries[key].text.rpartition(" ")[2].partition("/")[0]
        return entries[key].with_value(int(text) if re.fullmatch(r"[0-9]{1,5}", text) else text)

    return {
        "name": _port_name(entries) or None,
        "port": value("Port"),
        "nodePort": value("NodePort"),
        "protocol": entries["Port"].text.rpartition("/")[2],
        "targetPort": value("TargetPort") or UNSHOWN,
    }


def _endpoints(listed: Sequence[tuple[str, Field]], nodes: dict[str, Field | None]) -> _Shape:
    """By the name of their port. kubectl prints only ready addresses, and at most three."""
    subsets = []
    for name, cell in listed:
        text, _, more = cell.text.partition(" + ")
        for socket in (each for each in text.split(",") if each not in _NOTHING):
            address, _, port = socket.rpartition(":") if ":" in socket else (socket, "", "")
            address = address.strip("[]")
            entry = {"ip": cell.with_value(address), "nodeName": nodes.get(address)}
            number = int(port) if re.fullmatch(r"[0-9]{1,5}", port) else None
            ports = [{"name": name, "port": number, "protocol": UNSHOWN}]
            subsets.append({"addresses": [entry], "ports": ports})
        if more:
            subsets.append({"addresses": [{"ip": cell.with_value(UNSHOWN)}]})
    return {"subsets": Implied(listed[0][1], subsets)}


def _pod(row: Row) -> _Shape:
    counts = (row.text(column).split("/") for column in ("READY", "READINESS GATES"))
    state = row.text("STATUS")
    is_ready = (
        "True" if all(len(set(count)) == 1 for count in counts) and state == "Running" else "False"
    )
    condition = {"type": "Ready", "status": is_ready, "reason": row.cells.get("STATUS")}
    return {
        "metadata": {"labels": _labels(row, "LABELS", _selected_by(row))},
        "spec": {"nodeName": _shown(row, "NODE"), "hostNetwork": UNSHOWN},
        "status": {
            "phase": _PHASES.get(state, "Running"),
            "podIP": _shown(row, "IP"),
            "conditions": [Implied(row.cells.get("READY", row.cells["NAME"]), condition)],
        },
    }


def _node(row: Row) -> _Shape:
    roles = row.text("ROLES").split(",") if _shown(row, "ROLES") else []
    labels = {f"node-role.kubernetes.io/{role}": "" for role in roles} | _pairs(row.text("LABELS"))
    columns = {"InternalIP": _shown(row, "INTERNAL-IP"), "ExternalIP": _shown(row, "EXTERNAL-IP")}
    addresses = [{"type": kind, "address": cell} for kind, cell in columns.items() if cell]
    info = {key: _shown(row, column) for key, column in _NODE_INFO.items()}
    # The table does not tell a node that reports trouble from one that is silent.
    state = _NODE_STATES.get(row.text("STATUS").partition(",")[0])
    ready = [Implied(row.cells["STATUS"], {"type": "Ready", "status": state})] if state else None
    return {
        "metadata": {"labels": labels},
        "status": {"addresses": addresses, "nodeInfo": info, "conditions": ready},
    }
