"""Ways to rearrange plain manifests that mean nothing to Kubernetes."""

import random
from typing import Any

import yaml

from tests.inputs.samples import Files


def is_plain(files: Files) -> bool:
    """Whether these are manifests in one folder, which no comment or other file refers to."""
    return all(
        name.endswith(".yaml")
        and "/" not in name
        and b"apiVersion" in data
        and b"cluster-auditor" not in data
        and name != "kustomization.yaml"
        for name, data in files.items()
    )


def rearranged(files: Files, rng: random.Random) -> Files:
    """Keys and documents shuffled, and dealt out to one to four files."""
    documents = [d for data in files.values() for d in yaml.load_all(data, yaml.CSafeLoader) if d]
    rng.shuffle(documents)
    count = rng.randint(1, 4)
    return {
        f"part-{index}.yaml": yaml.dump_all(
            [_shuffled(document, rng) for document in documents[index::count]],
            Dumper=yaml.CSafeDumper,
            sort_keys=False,
        ).encode()
        for index in range(count)
    }


def _shuffled(value: Any, rng: random.Random) -> Any:
    if isinstance(value, dict):
        return {key: _shuffled(value[key], rng) for key in rng.sample(list(value), len(value))}
    return [_shuffled(item, rng) for item in value] if isinstance(value, list) else value
