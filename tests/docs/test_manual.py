"""The manual's commands print what it shows, its links lead somewhere, and its reference is current."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.docs import reference

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def follow(page, mrctl):
    """Save each block that starts with `# FILE`, and type each `$` line into one shell after the other."""
    env = {
        **os.environ,
        "MRCTL_HOME": str(mrctl.home),
        "PATH": f"{mrctl.command.parent}:{os.environ['PATH']}",
    }
    cwd, typed = mrctl.cwd, 0
    for language, block in BLOCK.findall(page.read_text()):
        if (named := re.match(r"# (\w+\.\w+)\n", block)) and not (cwd / named[1]).exists():
            (cwd / named[1]).write_text(block)
        for command, shown in re.findall(
            r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block * (language == "console"), re.M
        ):
            typed += 1
            if command.startswith("cd "):
                cwd /= command.removeprefix("cd ")
                continue
            done = subprocess.run(
                ["bash", "-o", "pipefail", "-c", command], cwd=cwd, env=env, text=True,
                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            )  # fmt: skip
            assert done.returncode == command.endswith("# fails"), f"{command}\n{done.stdout}"
            printed = iter(done.stdout.splitlines())
            for line in filter("...".__ne__, shown.splitlines()):
                pattern = ".*".join(map(re.escape, line.split("...")))
                assert any(re.fullmatch(pattern, each) for each in printed), (
                    f"{command}\n{line}\n{done.stdout}"
                )
    return typed


@pytest.mark.parametrize(("page", "folder"), [("README.md", "examples/wordcount"), ("docs/tutorial.md", ".")])
def test_the_commands_of_a_page(page, folder, mrctl, lab, cluster, tmp_path):
    """Its inventory is the one thing that a reader must replace."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copy(lab.inventory, tmp_path / folder / "hosts.ini")

    assert follow(ROOT / page, mrctl) > 3


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/(.*?)\)", PAGES[0].read_text().partition("## Documentation")[2]))

    assert listed == {page.name for page in ROOT.glob("docs/*.md")}


def test_the_reference_is_current():
    assert reference.PAGE.read_text() == reference.render(), "run: python -m tests.docs.reference"
