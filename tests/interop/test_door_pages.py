"""Each page in the README's table of doors has a snippet that works, and its differences."""

import re
from pathlib import Path

import pytest

from snippets import ROOT, blocks_of, run_block

TABLE = (ROOT / "README.md").read_text().partition("\n| Door | Port |")[2].partition("\n\n")[0]
PAGES = re.findall(r"^\| \[[^]]+\]\(([^)]+)\)", TABLE, re.MULTILINE)
assert PAGES, "the README has no table of doors"

SETTINGS = [
    pytest.param(block.text, id=page)
    for page in PAGES
    for block in blocks_of(ROOT / page)
    if block.language == "toml"
]


@pytest.mark.parametrize("page", PAGES)
def test_its_snippet_sends_and_receives(broker, page):
    (snippet,) = (block for block in blocks_of(ROOT / page) if block.language == "python")
    # Some clients log there too.
    assert "hello" in run_block(snippet, broker)


@pytest.mark.parametrize("page", PAGES)
def test_it_names_the_tested_client_and_has_its_differences(page):
    text = (ROOT / page).read_text()
    (package,) = re.findall(r"`pip install (\S+)`", text)
    assert f"\n{package}==" in Path(__file__).with_name("requirements.txt").read_text()
    assert re.search(r"^#+ Differences from ", text, re.MULTILINE)


@pytest.mark.parametrize("settings", SETTINGS)
def test_the_broker_starts_with_its_settings(start_broker, settings):
    start_broker(config=settings)
