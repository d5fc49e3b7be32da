from tests.builders import service, workload
from tests.route_builders import labelled
from tests.rules.monitoring.test_monitors import monitor as with_endpoints
from tests.rules.service.test_endpoints import listed, manual
from tests.tables import cases
from tests.trace.test_route_states import monitor


@cases(
    monitor_of_hand_made_endpoints=(
        [labelled(manual(), team="store"), listed(), monitor("other")],
    ),
    monitor_of_an_unnamed_port=(
        [workload(), labelled(service(ports=[{"port": 8080}]), team="store"), monitor()],
        "error monitor-port-missing",
    ),
)
def test_level(check, given, expected):
    assert check(*given).verdicts == expected


@cases(
    alone=(("http", "admin"), "note monitor-port-missing"),
    its_sibling_has_it=(("http", "jmx"), "error monitor-port-missing"),
)
def test_a_dead_endpoint_beside_one_that_works(check, given, expected):
    ports = [{"name": name, "port": 80 + n, "targetPort": "http"} for n, name in enumerate(given)]
    services = labelled(service(), team="store"), service("more", {"app": "web"}, ports=ports)
    both = with_endpoints({"port": "http"}, {"port": "jmx"})
    assert check(workload(), *services, both).verdicts == expected
