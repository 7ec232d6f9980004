"""Each relative link in the Markdown files leads to a file, and to a heading if it names one."""

import os
import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

from source_tree import REPOSITORY

NOT_OURS = {"build", "node_modules", "koine-data"}

FENCED = re.compile(r"^ *```.*?^ *```", re.MULTILINE | re.DOTALL)
CODE = re.compile(r"`[^`\n]*`")
TARGET = re.compile(r"\]\(([^)\s]+)[^)]*\)|^\[[^]]+\]: +(\S+)", re.MULTILINE)
HEADING = re.compile(r"^#+ +(.*)", re.MULTILINE)


def pages_in(tree):
    for folder, subfolders, files in os.walk(tree):
        subfolders[:] = [it for it in subfolders if it not in NOT_OURS and not it.startswith(".")]
        yield from (Path(folder, name) for name in files if name.endswith(".md"))


def prose_of(page):
    return FENCED.sub("", page.read_text())


def anchors_of(page):
    """As GitHub makes them."""
    seen = Counter()
    for heading in HEADING.findall(prose_of(page)):
        words = re.sub(r"\]\([^)]*\)", "", heading).strip().lower()
        anchor = re.sub(r"[^\w -]", "", words).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1


def broken_links(tree):
    pages = sorted(pages_in(tree))
    assert pages
    anchors = {page.resolve(): set(anchors_of(page)) for page in pages}
    for page in pages:
        for inline, defined in TARGET.findall(CODE.sub("", prose_of(page))):
            link = inline or defined
            if re.match(r"[a-z]+:", link):
                continue
            path, _, anchor = unquote(link).partition("#")
            target = (page.parent / path if path else page).resolve()
            if not target.exists() or (anchor and anchor not in anchors.get(target, ())):
                yield f"{page.relative_to(tree)}: {link}"


def test_every_link_resolves():
    broken = list(broken_links(REPOSITORY))
    assert not broken, "\n".join(broken)


def test_a_missing_file_or_heading_is_reported(make_tree):
    good = "[a](b.md#a-doors-name) [b](b.md#twice-1) [c](#top) [d](https://x.test) `[e](code)`"
    bad = "[f](c.md) ![g](c.png) [h](b.md#comment) [i](#twice)\n\n[j]: d.md"
    other = "# A door's `name`\n## Twice\n## Twice\n```sh\n# comment\n[k](fenced)\n```\n"
    tree = make_tree({"a.md": f"# Top\n{good}\n{bad}\n", "b.md": other})
    missing = ["c.md", "c.png", "b.md#comment", "#twice", "d.md"]
    assert list(broken_links(tree)) == [f"src/a.md: {link}" for link in missing]
