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
    # The table of counts comes first; later tables have rows for the same suites.
    index = next((index for index, line in enumerate(lines) if line.startswith(key)), None)
    if index is None:
        raise ConformanceError(f"{PAGE} has no row that starts with {key}")
    lines[index] = row
    PAGE.write_text("".join(f"{line}\n" for line in lines))
