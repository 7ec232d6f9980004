"""A measured figure, the bar that it must reach, and the verdict."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum
from statistics import median

from load import Run


class Verdict(Enum):
    MET = "met"
    MISSED = "**missed**"
    CLIENT_BOUND = "**no result**: bound by the client"
    FAILED = "**failed**"
    NOT_JUDGED = ""


@dataclass(frozen=True)
class Figure:
    value: float
    unit: str

    def __str__(self) -> str:
        number = f"{self.value:,.0f}" if self.value >= 100 else f"{self.value:.3g}"
        return f"{number} {self.unit}"


def median_of(values: Iterable[float], unit: str) -> Figure | None:
    listed = list(values)
    return Figure(median(listed), unit) if listed else None


def ratio_of(figure: Figure | None, reference: Figure | None) -> Figure | None:
    if figure is None or reference is None:
        return None
    return Figure(figure.value / reference.value, "times")


@dataclass(frozen=True)
class Bar:
    limit: Figure
    is_floor: bool

    def judge(self, figure: Figure | None, runs: Sequence[Run] = ()) -> Verdict:
        """`runs` are those whose speed went into the figure."""
        if figure is None:
            return Verdict.NOT_JUDGED
        if any(run.client_bound for run in runs):
            return Verdict.CLIENT_BOUND
        limit = self.limit.value
        is_met = figure.value >= limit if self.is_floor else figure.value <= limit
        return Verdict.MET if is_met else Verdict.MISSED

    def __str__(self) -> str:
        return f"{'at least' if self.is_floor else 'at most'} {self.limit}"


def at_least(value: float, unit: str = "times") -> Bar:
    return Bar(Figure(value, unit), is_floor=True)


def at_most(value: float, unit: str = "times") -> Bar:
    return Bar(Figure(value, unit), is_floor=False)


@dataclass(frozen=True)
class Row:
    title: str
    verdict: Verdict
    bar: Bar | None = None
    figure: Figure | None = None
    reference: Figure | None = None


def absolute_row(
    title: str, bar: Bar, figure: Figure | None, reference: Figure | None = None
) -> Row:
    """The bar is on the figure itself; the reference is only shown."""
    return Row(title, bar.judge(figure), bar, figure, reference)


def ratio_row(
    title: str, bar: Bar, figure: Figure | None, reference: Figure | None, runs: Sequence[Run] = ()
) -> Row:
    return Row(title, bar.judge(ratio_of(figure, reference), runs), bar, figure, reference)
