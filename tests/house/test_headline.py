"""The README's speeds are those of docs/performance.md."""

import runpy
from types import SimpleNamespace

import pytest

from source_tree import REPOSITORY

headline = SimpleNamespace(**runpy.run_path(str(REPOSITORY / "bench/headline.py")))
PAGE = headline.PAGE.read_text()
README = headline.README.read_text()
REMEDY = "run: python3 bench/headline.py"


def test_the_chart_is_that_of_the_page():
    assert headline.CHART.read_text() == headline.chart(PAGE), REMEDY


def test_the_table_is_that_of_the_page():
    assert headline.with_table(README, PAGE) == README, REMEDY


def test_a_new_measurement_changes_both():
    row = "| Durable, 16 B |"
    page = PAGE.replace(row, f"{row} 99 msg/s | 3 msg/s | 33 |\n| Before |")
    assert ">33\u00d7<" in headline.chart(page)
    assert "| 99 msg/s | RabbitMQ: 3 msg/s | 33 |" in headline.with_table(README, page)


def test_a_row_that_has_gone_is_reported():
    with pytest.raises(LookupError, match="no row 'Produce'"):
        headline.chart(PAGE.replace("| Produce |", "| Write |"))
