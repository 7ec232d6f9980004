"""Scenario 4 with Laravel itself. It needs PHP, so only `scripts/conformance` runs it."""

from test_sdk_scenarios_redis import shared_queue


def test_4_laravel_and_the_cpp_sdk_share_a_queue(shared_broker):
    shared_queue(shared_broker, "php", "cpp")
