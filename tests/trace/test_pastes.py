"""`check` and `trace` on terminal sessions, as people paste them."""

import textwrap

import pytest

from tests.builders import HEALTHY

SERVICE = """\
$ kubectl -n shop get svc -o wide
NAME   TYPE           CLUSTER-IP   EXTERNAL-IP    PORT(S)        AGE   SELECTOR
web    LoadBalancer   10.96.4.7    203.0.113.40   80:30080/TCP   12d   app=web
"""
NODES = """\
$ kubectl get nodes -o wide
NAME   STATUS   ROLES    AGE   VERSION   INTERNAL-IP   EXTERNAL-IP   OS-IMAGE
n1     Ready    <none>   3d    v1.32.1   192.0.2.1     <none>        Ubuntu 24.04 LTS
n2     Ready    <none>   3d    v1.32.1   192.0.2.2     <none>        Ubuntu 24.04 LTS
"""
DOWN = NODES.replace("n2     Ready    ", "n2 NotReady,SchedulingDisabled ")
ALL_DOWN = NODES.replace("Ready    ", "NotReady ")
LOCAL = "$ kubectl -n shop get svc web -o jsonpath='{.spec.externalTrafficPolicy}'\nLocal\n"
DROP = (
    "-A KUBE-EXTERNAL-SERVICES -d 203.0.113.40/32 -p tcp -m comment "
    '--comment "shop/web:http has no local endpoints" -m tcp --dport 80 -j DROP\n'
)
BALANCED = """\
-A KUBE-SERVICES -d 10.96.4.7/32 -p tcp -m comment --comment "shop/web:http cluster IP" \
-m tcp --dport 80 -j KUBE-SVC-AAAAAAAAAAAAAAAA
-A KUBE-SVC-AAAAAAAAAAAAAAAA -m statistic --mode random --probability 0.5 -j KUBE-SEP-B
-A KUBE-SVC-AAAAAAAAAAAAAAAA -j KUBE-SEP-C
-A KUBE-SEP-B -p tcp -m tcp -j DNAT --to-destination 10.244.1.5:8080
-A KUBE-SEP-C -p tcp -m tcp -j DNAT --to-destination 10.244.2.5:8080
"""
NODE_PORT = """\
-A KUBE-EXT-A -m comment --comment "masquerade traffic for shop/web:http external destinations" \
-j KUBE-MARK-MASQ
-A KUBE-NODEPORTS -p tcp -m comment --comment "shop/web:http" -m tcp --dport 30080 -j KUBE-EXT-A
-A KUBE-SVC-A -m comment --comment "shop/web:http -> 10.244.1.5:8080" -j KUBE-SEP-B
"""
IPVS = "TCP  203.0.113.40:80 rr\n  -> 10.244.1.5:8080   Masq    1      0          0\n"


def pods(first="1/1", second="1/1", how="-l app=web"):
    return (
        f"$ k get po -n shop {how} -o wide\n"
        "NAME READY STATUS RESTARTS AGE IP NODE NOMINATED NODE READINESS GATES\n"
        f"web-1 {first} Running 3 (2m ago) 9h 10.244.1.5 n1 <none> <none>\n"
        f"web-2 {second} Running 0 9h 10.244.2.5 n2 <none> <none>\n"
    )


def endpoints(cell):
    return f"$ kubectl get ep -n shop\nNAME   ENDPOINTS   AGE\nweb    {cell}   12d\n"


def on(node, rules):
    return f"root@{node}:~# iptables-save | grep shop/web\n{rules}"


def policies(namespace="shop", selector="<none>"):
    return f"$ kubectl get netpol -n {namespace}\nNAME POD-SELECTOR AGE\nwall {selector} 1h\n"


ONE, BOTH = endpoints("10.244.1.5:8080"), endpoints("10.244.1.5:8080,10.244.2.5:8080")
CHECKED = {
    "healthy": (SERVICE + pods() + BOTH + on("n1", BALANCED), []),
    "none ready": (SERVICE + pods("0/1", "1/2"), ["service-pods-unready"]),
    "one ready": (SERVICE + pods("0/1"), []),
    "labels not shown": (SERVICE + pods("0/1", "0/1", how=""), []),
    "neither labels nor selector": (
        SERVICE.replace("SELECTOR", "").replace("app=web", "") + pods("0/1", "0/1", how=""),
        [],
    ),
    "drop beside a pod": (SERVICE + pods() + BOTH + on("n2", DROP), ["node-rules-stale"]),
    "drop without a pod": (SERVICE + pods() + BOTH + on("n3", DROP), []),
    "drop after ssh": (
        SERVICE + pods() + BOTH + f"$ ssh me@n2\n$ sudo iptables-save | grep web\n{DROP}",
        ["node-rules-stale"],
    ),
    "drop over sshpass": (
        SERVICE + pods() + BOTH + f"me@desk:~$ sshpass -p a ssh n2 iptables-save\n{DROP}",
        ["node-rules-stale"],
    ),
    "a policy's rules are not shown": (SERVICE + pods() + BOTH + policies(), []),
    "no selector": (SERVICE.replace("app=web", "<none>") + ONE, []),
    "dead backend": (SERVICE + ONE + on("n1", BALANCED), ["node-rules-stale"]),
    "shortened list": (SERVICE + endpoints("10.244.1.5:8080 + 1 more...") + on("n1", BALANCED), []),
    "masked list": (SERVICE + endpoints("10.x.x.5:8080") + on("n1", BALANCED), []),
    "ipvs, policy not shown": (SERVICE + BOTH + f"$ ipvsadm -Ln -t 203.0.113.40:80\n{IPVS}", []),
    "ipvs cut by grep": (
        SERVICE + BOTH + "$ ipvsadm -Ln | grep 10.96.4.7\nTCP  10.96.4.7:80 rr\n",
        [],
    ),
}


@pytest.mark.parametrize(("paste", "rules"), CHECKED.values(), ids=CHECKED)
def test_check(audit, paste, rules):
    run = audit({"ticket.txt": f"It is down.\n\n{paste}\nAny idea?\n"})
    assert run.report["failures"] == []
    assert [found["rule"] for found in run.findings if found["level"] != "note"] == rules


DESCRIBED = """\
[me@desk ~]$ kubectl describe svc web
Name:         web
Namespace:    shop
Selector:     app=web
Type:         ClusterIP
IP:           10.96.4.7
Port:         http  80/TCP
TargetPort:   8080/TCP
Endpoints:    <none>
"""
PRINTED = """\
$ kubectl get svc web -o yaml
apiVersion: v1
kind: Service
metadata: {name: web, namespace: shop, uid: a}
spec:
  type: LoadBalancer
  clusterIP: 10.x.x.x
  loadBalancerSourceRanges: [198.51.100.0/24]
  selector: {app: web}
  ports: [{port: 80}]
status: {loadBalancer: {ingress: [{ip: 203.0.113.40}]}}
Note: that is all.
"""
TRACED = {
    "rules alone": (BALANCED, "shop/web", 0, "50% to 10.244.2.5:8080"),
    "rules in prose": (f"See {BALANCED.replace(chr(10), ' ')} Why?", "10.96.4.7", 0, "50% to"),
    "drop alone": (on("n2", DROP), "shop/web", 0, "on n2 it is dropped"),
    "jumps that grep hides": (on("n2", NODE_PORT), "shop/web:30080", 0, "n2 sends 100%"),
    "next command": (on("n2", NODE_PORT), "shop/web", 0, "save all of `iptables-save`"),
    "ipvs alone": (IPVS, "203.0.113.40:80", 0, "100% to 10.244.1.5:8080"),
    "policy not shown": (SERVICE, "shop/web", 0, "`kubectl get service web -n shop -o yaml`"),
    "pending": (SERVICE.replace("203.0.113.40", "<pending>"), "web", 1, "no balancer has given"),
    "described": (DESCRIBED, "10.96.4.7:80", 1, "lists no endpoint"),
    "described, with no selector": (
        DESCRIBED.replace("<none>", "192.0.2.7:8080").replace("app=web", "<none>"),
        "shop/web",
        0,
        "goes to 192.0.2.7:8080",
    ),
    "indented": (textwrap.indent(PRINTED, "    "), "203.0.113.40", 0, "Service shop/web"),
    "one unready": (SERVICE + pods("0/1"), "shop/web", 0, "leaves out web-1"),
    "node port": (SERVICE + LOCAL + pods("0/1") + NODES, "192.0.2.2:30080", 1, "times out on n1"),
    "balanced": (SERVICE + LOCAL + pods("0/1") + NODES, "203.0.113.40", 0, "no ready pod runs"),
    "one node down": (SERVICE + pods() + DOWN, "shop/web", 0, "n2 is NotReady, so only the pods"),
    "every pod's node down": (SERVICE + pods() + ALL_DOWN, "shop/web", 1, "n1 and n2 are NotReady"),
    "down, yet listed": (
        SERVICE + pods() + BOTH + ALL_DOWN,
        "shop/web",
        0,
        "no pod runs elsewhere",
    ),
    "from a node that is down": (SERVICE + DOWN, "shop/web --from 192.0.2.2", 0, "pass nothing on"),
    "from a pod": (SERVICE + pods(), "10.96.4.7 --from 10.244.2.5", 0, "Pod shop/web-2 ->"),
    "from a node": (SERVICE + NODES, "shop/web --from 192.0.2.1", 0, "node n1 ->"),
    "admitted": (PRINTED + pods(), "shop/web --from 198.51.100.9", 0, "source ranges admit"),
    "kept out": (PRINTED + pods(), "shop/web --from 192.0.2.9", 1, "none of its source ranges"),
    "a listed policy": (PRINTED + pods() + policies(), "shop/web", 0, "shop/wall are not"),
    "a policy with blanks in its selector": (
        PRINTED + pods() + policies(selector="app in (a,web),tier notin (b)"),
        "shop/web",
        0,
        "shop/wall are not",
    ),
    "a policy elsewhere": (PRINTED + pods() + policies("bank"), "shop/web", 0, "no policy restr"),
    "coloured prompt": (
        SERVICE.replace("$", "\x1b[01;32mme@desk\x1b[00m:~$"),
        "203.0.113.40",
        0,
        "Service shop/web",
    ),
    "no such address": (SERVICE, "10.96.9.9", 2, "`kubectl get services -A -o wide`"),
    "no such port": (SERVICE, "203.0.113.40:81", 2, "has no port `81`"),
}


@pytest.mark.parametrize(("paste", "question", "code", "says"), TRACED.values(), ids=TRACED)
def test_trace(write, cli, paste, question, code, says):
    write({"ticket.txt": paste.encode()})
    run = cli("trace", *question.split())
    assert (run.code, says in run.stdout + run.stderr) == (code, True), run


def test_a_pasted_object_is_blamed_on_its_own_line_and_never_edited(audit, cli, tmp_path):
    paste = "Down.\n" + PRINTED.replace("app: web", "app: wbe") + "$ k get po --show-labels\n"
    paste += "NAME READY STATUS RESTARTS AGE LABELS\nweb-1 1/1 Running 0 9h app=web\n"
    assert audit({"ticket.txt": paste}).blamed == ["selector: {app: wbe}"]
    cli("check", "--fix")
    assert (tmp_path / "ticket.txt").read_text() == paste


def test_old_notes_count_only_when_named(audit):
    notes = (SERVICE + pods("0/1", "0/1")).replace("web", "old")
    files = {"all.yaml": HEALTHY, "notes.txt": notes}
    assert audit(files).verdicts == ["note service-pods-unready"]
    assert audit(files, "notes.txt").verdicts == ["warning service-pods-unready"]


def test_a_manifest_that_quotes_a_session_stays_a_manifest(audit):
    quoted = textwrap.indent(SERVICE + pods("0/1", "0/1"), "    ")
    text = f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\ndata:\n  how: |\n{quoted}"
    assert audit({"rendered": text}, "rendered").verdicts == []


def test_yaml_that_is_cut_off_is_not_passed_in_silence(audit):
    run = audit({"ticket.txt": SERVICE + PRINTED.replace("80}]", "")})
    assert "File/ticket.txt" in run.gaps


def test_a_table_of_routes_is_not_passed_in_silence(audit):
    table = "$ kubectl get ing\nNAME CLASS HOSTS ADDRESS PORTS AGE\nweb nginx a.example 80 3d\n"
    assert "File/ticket.txt" not in audit({"ticket.txt": SERVICE}).gaps
    assert "File/ticket.txt" in audit({"ticket.txt": SERVICE + table}).gaps
