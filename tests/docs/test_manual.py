"""The manual's commands print what it shows, its links lead somewhere, and its reference is current."""

import re
import shutil
from pathlib import Path

import pytest

from tests.docs import reference
from tests.docs.pages import BLOCK, follow

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_the_commands_of_a_page(page, mrctl, lab, cluster, tmp_path):
    """Its inventory is the one thing that a reader must replace."""
    shutil.copy(lab.inventory, tmp_path / "hosts.ini")

    assert follow(ROOT / page, mrctl) > 3


def test_the_examples_of_the_python_api(mrctl, tmp_path):
    page = ROOT / "docs/python-api.md"

    assert follow(page, mrctl, stdout_only=True) == page.read_text().count("\n$ ")
    assert len(list(tmp_path.glob("*.py"))) == page.read_text().count("```python")
    shown = (tmp_path / "wordcount.py").read_text().removeprefix("# wordcount.py\n")
    assert (ROOT / "examples/python/wordcount.py").read_text().endswith(shown)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)\)", PAGES[0].read_text().partition("## Documentation")[2]))

    assert listed == {page.name for page in ROOT.glob("docs/*.md")}


def test_the_reference_is_current():
    assert reference.PAGE.read_text() == reference.render(), "run: python -m tests.docs.reference"
