import pytest

from tests.builders import service, workload


@pytest.mark.parametrize(("args", "is_reported"), [([], True), (["--bind=0.0.0.0"], False)])
def test_a_portless_loopback_address_counts_only_if_alone(check, args, is_reported):
    pods = workload(container={"args": ["--admin-bind=127.0.0.1", *args]})
    rules = [found["rule"] for found in check(pods, service()).findings]
    assert rules == ["target-port-loopback"] * is_reported


@pytest.mark.parametrize(
    ("container", "count"),
    [
        ({"args": ["--web.listen-address=localhost:8080"]}, 1),
        ({"args": ["--bind", "127.0.0.1"]}, 1),
        ({"env": [{"name": "BIND_ADDRESS", "value": "127.0.0.1:8080"}]}, 1),
        ({"args": ["--metrics-bind-address=127.0.0.1:9090"]}, 0),
        ({"args": ["--broker-listen-address=127.0.0.1", "--broker-port=5679"]}, 0),
        ({"args": ["--bind=127.0.0.1", "--port=8080", "--admin-bind=0.0.0.0"]}, 1),
        ({"args": ["--upstream=127.0.0.1:8080"]}, 0),
        ({"args": ["--listen=127.0.0.1:8080", "--secure-listen-address=$(IP):8080"]}, 0),
    ],
)
def test_loopback_listener(check, container, count):
    run = check(workload(container=container), service())
    assert run.verdicts == ["warning target-port-loopback"] * count


@pytest.mark.parametrize(
    ("probe", "listens", "count"),
    [
        ({"httpGet": {"port": 9090}}, "127.0.0.1:9090", 1),
        ({"tcpSocket": {"port": "http"}}, "127.0.0.1:8080", 1),
        ({"httpGet": {"port": 9090}}, ":9090", 0),
        ({"httpGet": {"port": 9090}}, "127.0.0.1", 0),
        ({"httpGet": {"port": 8080}}, "127.0.0.1:9090", 0),
        ({"httpGet": {"port": 9090, "host": "127.0.0.1"}}, "127.0.0.1:9090", 0),
    ],
)
def test_probe_of_a_loopback_listener(check, probe, listens, count):
    container = {"args": [f"--listen={listens}"], "readinessProbe": probe, "livenessProbe": probe}
    run = check(workload(container=container), flags=["--select", "target-port-loopback"])
    assert run.verdicts == ["warning target-port-loopback"] * count
