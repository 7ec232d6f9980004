"""Each door to itself, and the crossing from one door to another."""

from collections.abc import Sequence
from dataclasses import dataclass

from comparisons import median_rate
from load import Run
from outcome import Bar, Row, Verdict, ratio_row
from rig import Rig

Way = tuple[str, str]
"""The names of the door in and the door out."""


@dataclass(frozen=True)
class Door:
    name: str
    title: str
    listener: str
    scheme: str
    publishing: str
    consuming: str


def ring(doors: Sequence[Door]) -> tuple[Way, ...]:
    """Each door is once the way in and once the way out."""
    names = [door.name for door in doors]
    return tuple(zip(names, [*names[1:], names[0]], strict=True))


def all_pairs(doors: Sequence[Door]) -> tuple[Way, ...]:
    return tuple(
        (first.name, second.name) for first in doors for second in doors if first != second
    )


@dataclass(frozen=True)
class Crossings:
    """The bar is on a crossing's rate, against the slower of its two doors' own rates."""

    name: str
    title: str
    doors: tuple[Door, ...]
    ways: tuple[Way, ...]
    arguments: str
    bar: Bar

    def measure(self, rig: Rig) -> list[Row]:
        doors = {door.name: door for door in self.doors}
        runs: dict[Way, list[Run]] = {(name, name): [] for name in doors}
        runs |= {way: [] for way in self.ways}
        # Each round has every way once, so a slow spell falls on all alike.
        for _ in range(rig.repeats):
            for (first, second), results in runs.items():
                results.append(self._run(rig, doors[first], doors[second]))

        rows = [self._own_row(door, runs[name, name]) for name, door in doors.items()]
        for first, second in self.ways:
            crossing = runs[first, second]
            slower = min(runs[first, first], runs[second, second], key=_rate)
            title = f"{doors[first].title} to {doors[second].title}, against the slower door"
            rows.append(
                ratio_row(
                    title, self.bar, median_rate(crossing), median_rate(slower), crossing + slower
                )
            )
        return rows

    def _own_row(self, door: Door, runs: Sequence[Run]) -> Row:
        is_bound = any(run.client_bound for run in runs)
        verdict = Verdict.CLIENT_BOUND if is_bound else Verdict.NOT_JUDGED
        return Row(f"{door.title}, in and out", verdict, figure=median_rate(runs))

    def _run(self, rig: Rig, way_in: Door, way_out: Door) -> Run:
        # A log keeps all that it is sent, so each run's data must go before the next begins.
        with rig.started() as broker:
            source = broker.url_of(way_out.scheme, way_out.listener)
            sides = f"{way_in.publishing} {way_out.consuming} --consume-from {source}"
            return rig.timed_load(
                broker,
                f"{way_in.name} to {way_out.name}",
                f"{self.arguments} {sides}",
                broker.url_of(way_in.scheme, way_in.listener),
            )


def _rate(runs: Sequence[Run]) -> float:
    figure = median_rate(runs)
    return figure.value if figure else 0
