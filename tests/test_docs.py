"""The manual's links lead somewhere, and its commands are ones that the program takes."""

import re
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FLAG = r"--[a-z-]+"


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_the_readme_leads_to_every_page():
    readme = prose(ROOT / "README.md")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []


def test_commands(cli):
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    code = "\n".join(re.findall(r"(?ms)^```sh\n.*?^```|^    [^\n]*", text))
    flags = defaultdict(set)
    for command, rest in re.findall(r"(?m)(?:^ *|\| )cluster-auditor (\w+)([^#\n]*)", code):
        flags[command].update(re.findall(FLAG, rest))
    assert "--fix" in flags["check"]
    for command, used in flags.items():
        run = cli(command, "--help")
        assert (run.code, used - set(re.findall(FLAG, run.stdout))) == (0, set()), command
