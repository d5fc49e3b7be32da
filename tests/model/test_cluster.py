"""What is worked out about one object serves other clusters only where they cannot change it."""

from auditor.api import Cluster, Resource
from auditor.documents.parsing import parse_one
from auditor.documents.source import SourceFile


def test_an_answer_is_shared_unless_the_cluster_was_asked():
    shared = Resource(parse_one(SourceFile("a", "a: 1")).root, "v1", "Pod", "a", None, "a")
    clusters, runs = [Cluster(name, [shared]) for name in ("one", "two")], []

    def work(cluster, asks):
        runs.append(asks)
        return cluster.name if asks else "any"

    assert [each.about(shared, work, False) for each in clusters] == ["any", "any"]
    assert [each.about(shared, work, True) for each in clusters] == ["one", "two"]
    assert runs == [False, True, True]
