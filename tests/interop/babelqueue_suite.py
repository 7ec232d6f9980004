"""BabelQueue's conformance suite, from the source archive of its Python SDK, as test cases."""

import json
import sys
from pathlib import Path

import pytest

SUITE = Path(sys.prefix) / "babelqueue-suite"
MANIFEST = json.loads((SUITE / "manifest.json").read_text())


def fixture(path):
    return (SUITE / path).read_bytes()


def cases_of(section):
    """Yields the block, or None, the id and the content of each case, as results.json names it."""
    content = {"cases": MANIFEST["cases"]} if section == "cases" else MANIFEST[section]
    for index, case in enumerate(content.get("cases", [])):
        yield None, case.get("name", f"{section}#{index}"), case
    for block, inner in content.items():
        if not isinstance(inner, dict) or block == "schema":
            continue
        if "cases" not in inner:
            yield block, block, inner
        for index, case in enumerate(inner.get("cases", [])):
            yield block, f"{block}/{case.get('name', index)}", case


def cases(section, *blocks):
    """Runs a test with `case` for each case of those blocks, or else of the section itself."""
    chosen = [
        pytest.param(case, id=name, marks=pytest.mark.babelqueue(section, name))
        for block, name, case in cases_of(section)
        if block in (blocks or [None])
    ]
    assert chosen, f"{section} has no cases in {blocks}"
    return pytest.mark.parametrize("case", chosen)
