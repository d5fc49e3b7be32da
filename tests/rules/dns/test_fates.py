"""What CoreDNS makes of a Service's name, for each plugin that may get it, as `trace` tells it."""

from tests.builders import text
from tests.rules.dns.test_corefile import FORWARD, KUBERNETES, block, server
from tests.rules.dns.test_query_path import coredns, main
from tests.rules.network_policy.objects import API, client
from tests.tables import cases, hops

SERVER = "Deployment kube-system/coredns"
NAME = "`api.shop.svc.cluster.local`"
ANSWERED = f"ok: `kubernetes` of CoreDNS answers for {NAME}"


def options(plugin, *lines):
    return block(*lines, zone=plugin).rstrip()


def kubernetes(*lines):
    return block(options(KUBERNETES, *lines), FORWARD)


def template(*lines):
    return main(options("template IN A shop.svc.cluster.local", *lines))


def rewritten(new):
    answer = f"ok: `kubernetes` of CoreDNS answers for `{new}`"
    return f"ok: CoreDNS rewrites {NAME} to `{new}`", answer


def denied(plugin, name=NAME):
    return f"broken: `{plugin}` of CoreDNS says that {name} does not exist"


def open_question(plugin):
    return f"unknown: what `{plugin}` of CoreDNS does with {NAME} is not known"


UNSHOWN = f"unknown: the input does not show what CoreDNS does with {NAME}"
TO_DB, TO_LAB = rewritten("db.shop.svc.cluster.local"), rewritten("api.lab.svc.cluster.local")
DEEP = "a.b.api.shop.svc.cluster.local"
DEEPER = f"rewrite name prefix api {DEEP.partition('.shop')[0]}"


@cases(
    plain=(main(), ANSWERED),
    no_block=(block(FORWARD, zone="corp.example"), f"broken: CoreDNS has no block for {NAME}"),
    imported_blocks=(block(FORWARD, zone="corp.example") + "import more/*.server\n", UNSHOWN),
    no_plugin=(block("errors"), f"broken: CoreDNS has no plugin for {NAME}"),
    imported_plugins=(block("import more/*.override"), UNSHOWN),
    only_forward=(block(FORWARD), f"unknown: CoreDNS forwards {NAME} out of the cluster"),
    forward_and_next=(block(options(FORWARD, "next NXDOMAIN")), open_question("forward")),
    another_builds_plugin=(main("redisc"), open_question("redisc")),
    exposed_namespace=(kubernetes("namespaces lab shop"), ANSWERED),
    hidden_namespace=(kubernetes("namespaces lab"), denied("kubernetes")),
    hosts_without_it=(
        main(options("hosts own shop.svc.cluster.local", "192.0.2.9 db.shop.svc.cluster.local")),
        f"broken: `hosts` of CoreDNS has no answer for {NAME}, and no `fallthrough`",
    ),
    template_that_answers=(
        template('answer "a 60 IN A 192.0.2.9"'),
        f"ok: `template` of CoreDNS answers for {NAME}",
    ),
    template_that_denies=(template("rcode NXDOMAIN"), denied("template")),
    template_with_an_expression=(template("expr true"), open_question("template")),
    prefix=(main("rewrite name prefix api db"), *TO_DB),
    prefix_in_the_middle=(main("rewrite name prefix shop lab"), ANSWERED),
    substring=(main("rewrite name substring shop lab"), *TO_LAB),
    absent_substring=(main("rewrite name substring mail lab"), ANSWERED),
    suffix=(main("rewrite name suffix shop.svc.cluster.local lab.svc.cluster.local"), *TO_LAB),
    groups=(main(r"rewrite name regex (x)?api\.(.*) db{1}.{2}"), *TO_DB),
    first_rewrite_stops=(main("rewrite name prefix api db", "rewrite name prefix db x"), *TO_DB),
    too_many_labels=(
        main(DEEPER),
        denied("kubernetes", f"`{DEEP}`"),
    ),
    as_many_as_a_cluster_set_has=(
        block(options(KUBERNETES, "multicluster clusterset.local"), DEEPER),
        *rewritten(DEEP),
    ),
)
def test_fate(write, cli, given, expected):
    write({"all.yaml": text(*API, client("http://192.0.2.1"), coredns(given), server())})
    lookup = hops(cli, "name lookup", "api", "--from", "web")
    own = [hop for hop in lookup if SERVER in hop["summary"] and not hop["rule"]]
    said = [f"{hop['state']}: {hop['summary']}" for hop in own]
    assert [line.replace(SERVER, "CoreDNS") for line in said] == expected
