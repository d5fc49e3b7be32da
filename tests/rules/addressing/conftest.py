import pytest

FAMILIES = (
    "addressing,cni,kube-proxy,forward,node-dump,pod-security-refuses,proxy-takes-service-range"
)


@pytest.fixture
def judge(ask):
    return lambda *inputs: ask(FAMILIES, *inputs)
