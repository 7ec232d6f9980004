"""The results as Markdown."""

import os
import platform
from collections.abc import Iterable, Sequence

from load import Run
from outcome import Row, ratio_of
from rig import Rig
from usage import GIB


def describe_rig(rig: Rig) -> str:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    brokers = dict.fromkeys(run.broker for run in rig.runs)
    text = (
        f"{' and '.join(brokers) or 'Measured'} on {len(os.sched_getaffinity(0))} cores "
        f"({platform.machine()}, {memory / GIB:.0f} GiB), shared with the load generator. "
        f"Each figure is the median of {rig.repeats}; a timed run lasts {rig.seconds:g} s."
    )
    if rig.is_shortened:
        text += " **This benchmark was shortened, so its verdicts are only a guide.**"
    return text


def results_table(rows: Sequence[Row], reference: str) -> str:
    return _table(
        ("Workload", "Koine", reference, "Ratio", "Bar", "Verdict"),
        (
            (
                row.title,
                row.figure,
                row.reference,
                ratio_of(row.figure, row.reference),
                row.bar,
                row.verdict.value,
            )
            for row in rows
        ),
    )


def runs_table(runs: Sequence[Run]) -> str:
    """CPU is in percent of one core, over the traffic alone."""
    return _table(
        ("Run", "Broker", "Seconds", "msg/s", "p99 ms", "Broker CPU", "Client CPU", "Note"),
        (
            (
                run.label,
                run.broker,
                f"{run.seconds:.1f}",
                f"{run.rate:,.0f}",
                None if run.delivery_p99_ms is None else f"{run.delivery_p99_ms:.2f}",
                f"{run.broker_cores:.0%}",
                f"{run.client_cores:.0%}",
                "**bound by the client**" if run.client_bound else None,
            )
            for run in runs
        ),
    )


def _table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    body = [["" if cell is None else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(heads, *body, strict=True)]
    rule = ["-" * width for width in widths]
    return "\n".join(
        "| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in (heads, rule, *body)
    )
