import json
from pathlib import Path

from auditor import __version__

EXTENSION = Path(__file__).parent.parent.parent / "integrations" / "vscode"


def test_the_extension_has_the_version_of_the_program():
    assert json.loads((EXTENSION / "package.json").read_text())["version"] == __version__
