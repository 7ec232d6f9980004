"""Keeps the table of counts in docs/compatibility.md."""

from installing import ROOT, ConformanceError
from suite import Suite, Tally

PAGE = ROOT / "docs/compatibility.md"


def record(suite: Suite, tally: Tally) -> None:
    """Rewrites the suite's row, and leaves the others as they were last measured."""
    counts = [len(tally.passed), len(tally.failed), len(tally.skipped)]
    key = f"| `{suite.name}` |"
    row = f"{key} {' | '.join(map(str, [suite.title, sum(counts), *counts, suite.bar]))} |"
    lines = PAGE.read_text().splitlines()
    if not any(line.startswith(key) for line in lines):
        raise ConformanceError(f"{PAGE} has no row that starts with {key}")
    PAGE.write_text("".join(f"{row if line.startswith(key) else line}\n" for line in lines))
