import textwrap

import pytest

from tests.builders import text


@pytest.fixture
def with_corefile(audit):
    def run(corefile, *objects, **files):
        head = (
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: coredns, namespace: kube-system}\n"
        )
        holder = f"{head}data:\n  Corefile: |\n{textwrap.indent(corefile, '    ')}"
        return audit({"dns.yaml": holder, "all.yaml": text(*objects), **files}, "--select", "dns")

    return run
