"""Run the code in the docs. A block whose first line is a comment with a file's name is saved."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness import ROOT, SAMPLE, needs, write

PAGES = sorted([ROOT / "README.md", *(ROOT / "docs").glob("*.md")])
CARDS = sorted((ROOT / "plugins" / "flatleaf_plugins" / "weights").glob("*.md"))
BLOCK = re.compile(r"^```(sh|python|yaml)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@needs("bash")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_the_examples_run(page, here, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    for name in "photo.jpg", "back.jpg":
        shutil.copy(SAMPLE, name)
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if named := re.match(r"# (\w+\.(?:py|yaml))\n", code):
            write(named[1], code)
            continue
        command = {
            "sh": ["bash", "-ec", code],
            "python": [sys.executable, "-c", code],
            "yaml": ["flatleaf", "check", write("unnamed.yaml", code)],
        }[language]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, f"{code}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES + CARDS, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for name, section in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", prose):
        target = page.parent / name if name else page
        assert target.exists()
        if section:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert section in [heading.lower().replace(" ", "-") for heading in headings]


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^.*&& pytest$", (ROOT / "README.md").read_text("utf-8"), re.MULTILINE)
    assert command in (ROOT / ".ci" / "run").read_text("utf-8")
