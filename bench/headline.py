"""Draws docs/speed.svg and rewrites the README's table of speeds, from docs/performance.md.

Usage: python3 bench/headline.py
"""

import re
from dataclasses import dataclass
from html import escape
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs/performance.md"
CHART = ROOT / "docs/speed.svg"
README = ROOT / "README.md"

ONE_QUEUE = "One queue, one publisher, one consumer"
LISTS = "Lists, filters and crowds"


@dataclass(frozen=True)
class Headline:
    label: str
    peer: str
    # Where the page has it.
    section: str
    workload: str


RATES = [
    Headline("AMQP 0-9-1, 16 B", "RabbitMQ", ONE_QUEUE, "Durable, 16 B"),
    Headline("AMQP 0-9-1, 1 KiB", "RabbitMQ", ONE_QUEUE, "Durable, 1 KiB"),
    Headline("AMQP 1.0, 1 KiB", "RabbitMQ", ONE_QUEUE, "Durable, 1 KiB, both over AMQP 1.0"),
    Headline("On PostgreSQL with a standby, 1 KiB", "RabbitMQ", "On PostgreSQL", "Durable, 1 KiB"),
    Headline("RPUSH, 1 KiB", "Redis", LISTS, "`RPUSH`, 1 KiB"),
    Headline("LPOP, 1 KiB", "Redis", LISTS, "`LPOP`, 1 KiB"),
    Headline("Produce, 1 KiB", "Kafka", "Logs", "Produce"),
    Headline("Consume, 1 KiB", "Kafka", "Logs", "Consume"),
]
# Less is better in these, so they have no bar and no ratio.
COSTS = [
    Headline(
        "p99 to delivery at 5,000 msg/s",
        "RabbitMQ",
        ONE_QUEUE,
        "Durable, 1 KiB at 5,000 msg/s: p99 to delivery",
    ),
    Headline("Start to ready", "RabbitMQ", ONE_QUEUE, "Start to ready"),
    Headline("Idle memory", "RabbitMQ", ONE_QUEUE, "Idle memory"),
]

TABLE_HEAD = "| Workload | Koine | Against | Times the rate |\n|---|---|---|---|\n"

WIDTH, ROW_HEIGHT, BARS_LEFT, BAR_WIDTH_MAX = 760, 26, 290, 410
# Mid-tones, which can be read on white and on black.
INK, BAR = "#737b87", "#6a70e8"


@dataclass(frozen=True)
class Figures:
    koine: str
    peer: str
    ratio: str


def figures_of(headline: Headline, page: str) -> Figures:
    section = page.partition(f"\n## {headline.section}\n")[2].partition("\n## ")[0]
    for line in section.splitlines():
        cells = [cell.strip() for cell in line.split("|")[1:]]
        if cells[:1] == [headline.workload]:
            return Figures(cells[1], cells[2].removeprefix(f"{headline.peer}: "), cells[3])
    raise LookupError(f"{PAGE.name} has no row {headline.workload!r} in {headline.section!r}")


def with_version(peer: str, page: str) -> str:
    if found := re.search(rf"{peer}\s+(\d+(?:\.\d+)+)", page):
        return f"{peer} {found[1]}"
    raise LookupError(f"{PAGE.name} gives no version of {peer}")


def with_table(readme: str, page: str) -> str:
    before, head, rest = readme.partition(TABLE_HEAD)
    if not head:
        raise LookupError(f"{README.name} has no table of speeds")
    rows = ""
    for headline in RATES + COSTS:
        figures = figures_of(headline, page)
        ratio = figures.ratio if headline in RATES else ""
        cells = [headline.label, figures.koine, f"{headline.peer}: {figures.peer}", ratio]
        rows += f"| {' | '.join(cells)} |\n"
    return before + head + rows + rest[rest.index("\n\n") + 1 :]


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{attributes}>{escape(words)}</text>'


def chart(page: str) -> str:
    bold = ' font-weight="bold"'
    ratios = {headline: figures_of(headline, page).ratio for headline in RATES}
    unit = BAR_WIDTH_MAX / max(map(float, ratios.values()))
    par = BARS_LEFT + unit
    shapes, y = [], 0
    for peer in dict.fromkeys(headline.peer for headline in RATES):
        y += ROW_HEIGHT + 6
        shapes.append(text(0, y, f"Against {with_version(peer, page)}", bold))
        for headline in (it for it in RATES if it.peer == peer):
            y += ROW_HEIGHT
            width = float(ratios[headline]) * unit
            shapes += [
                text(14, y, headline.label),
                f'<rect x="{BARS_LEFT}" y="{y - 14}" width="{width:.0f}" height="18" rx="2"'
                f' fill="{BAR if width >= unit else INK}"/>',
                text(max(BARS_LEFT + width, par) + 8, y, f"{ratios[headline]}\u00d7", bold),
            ]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + 16}"'
            f' viewBox="0 0 {WIDTH} {y + 16}" font-family="sans-serif" font-size="14"'
            f' fill="{INK}">',
            "<title>Koine's rate as a multiple of each other broker's</title>",
            *shapes,
            f'<path d="M{par:.0f} 18V{y + 12}" stroke="{INK}" stroke-dasharray="3 3"/>',
            text(par + 8, ROW_HEIGHT + 6, "1\u00d7 is the other broker's rate"),
            "</svg>\n",
        ]
    )


def main() -> None:
    page = PAGE.read_text()
    drawn, readme = chart(page), with_table(README.read_text(), page)
    CHART.write_text(drawn)
    README.write_text(readme)


if __name__ == "__main__":
    main()
