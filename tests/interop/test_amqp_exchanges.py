"""Routing: the four types of exchange, and exchanges that lead to others."""

import pika
import pytest

from amqp_pika import bodies, bound_queue, drain, has_exchange


@pytest.fixture
def channel(channel):
    """With confirms, so that a message is in its queues when `basic_publish` returns."""
    channel.confirm_delivery()
    return channel


def publish_keys(channel, exchange, keys):
    for key in keys:
        channel.basic_publish(exchange, key, key)


def keys_in(channel, queue):
    return [body.decode() for body in bodies(drain(channel, queue))]


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("amq.direct", "direct"),
        ("amq.fanout", "fanout"),
        ("amq.topic", "topic"),
        ("amq.headers", "headers"),
        ("amq.match", "headers"),
    ],
)
def test_the_standard_exchanges_are_there(channel, name, kind):
    channel.exchange_declare(name, kind, durable=True)
    queue = bound_queue(channel, name, "key")
    channel.basic_publish(name, "key", b"hello")
    [delivery] = drain(channel, queue)
    assert (delivery.method.exchange, delivery.method.routing_key) == (name, "key")


def test_direct_routes_by_the_whole_key(channel):
    channel.exchange_declare("x", "direct")
    red, also_red, empty = (bound_queue(channel, "x", key) for key in ("red", "red", ""))
    publish_keys(channel, "x", ["red", "Red", "red.dark", "", "#"])
    assert [keys_in(channel, it) for it in (red, also_red, empty)] == [["red"], ["red"], [""]]


def test_fanout_gives_each_queue_one_copy(channel):
    channel.exchange_declare("x", "fanout")
    queues = [bound_queue(channel, "x", key) for key in ("a", "b")]
    channel.queue_bind(queues[0], "x", "again")
    publish_keys(channel, "x", ["a", "z"])
    assert [keys_in(channel, queue) for queue in queues] == [["a", "z"], ["a", "z"]]


def test_topic_matches_words_with_wildcards(channel):
    keys = ["", "a", "b", "a.b", "a.", ".", "a..c", "a.b.c", "a.b.b.c", "ab", "*"]
    expected = {
        "": [""],
        "#": keys,
        "#.#": keys,
        "*": ["a", "b", "ab", "*"],
        "a": ["a"],
        "a*": [],
        "a.*": ["a.b", "a."],
        "*.*": ["a.b", "a.", "."],
        "a.#": ["a", "a.b", "a.", "a..c", "a.b.c", "a.b.b.c"],
        "#.b": ["b", "a.b"],
        "a.*.c": ["a..c", "a.b.c"],
        "a.#.c": ["a..c", "a.b.c", "a.b.b.c"],
        "#.b.#": ["b", "a.b", "a.b.c", "a.b.b.c"],
        "*.#": keys[1:],
    }
    channel.exchange_declare("x", "topic")
    queues = {pattern: bound_queue(channel, "x", pattern) for pattern in expected}
    publish_keys(channel, "x", keys)
    assert {pattern: keys_in(channel, queue) for pattern, queue in queues.items()} == expected


def test_a_topic_pattern_of_many_wildcards_does_not_hold_up_the_broker(channel):
    channel.exchange_declare("x", "topic")
    queue = bound_queue(channel, "x", "#.a." * 60 + "b")
    matching = "a." * 120 + "b"
    publish_keys(channel, "x", ["a." * 120 + "c", matching])
    assert keys_in(channel, queue) == [matching]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"size": 1, "colour": "red"}, ["both"]),
        ({"x-match": "all", "size": 1, "x-zone": "eu"}, ["both", "size"]),
        ({"x-match": "any", "size": 1, "colour": "blue"}, ["both", "size", "other"]),
        ({"x-match": "any", "x-zone": "eu"}, []),
        ({"x-match": "all-with-x", "size": 1, "x-zone": "eu"}, ["size"]),
        ({"x-match": "any-with-x", "colour": "blue", "x-zone": "eu"}, ["size", "other"]),
        ({"colour": None}, ["both", "other"]),
        ({"x-match": "all"}, ["both", "size", "other", "none"]),
    ],
)
def test_headers_match_by_x_match(channel, arguments, expected):
    channel.exchange_declare("x", "headers")
    queue = bound_queue(channel, "x", arguments=arguments)
    for name, headers in {
        "both": {"size": 1, "colour": "red"},
        "size": {"size": 1, "x-zone": "eu"},
        "other": {"size": "1", "colour": "blue"},
        "none": None,
    }.items():
        channel.basic_publish("x", "", name, pika.BasicProperties(headers=headers))
    assert keys_in(channel, queue) == expected


def test_a_route_follows_its_bindings_as_they_change(channel):
    channel.exchange_declare("x", "direct")
    channel.basic_publish("x", "key", "before")
    queue = bound_queue(channel, "x", "key")
    channel.queue_bind(queue, "x", "key")
    channel.basic_publish("x", "key", "bound")
    channel.queue_unbind(queue, "x", "key")
    channel.basic_publish("x", "key", "after")
    assert keys_in(channel, queue) == ["bound"]


def test_cc_and_bcc_add_keys_and_bcc_is_hidden(channel):
    queues = [bound_queue(channel, "amq.direct", key) for key in ("to", "cc", "bcc")]
    headers = {"CC": ["cc", "to"], "BCC": ["bcc"], "other": 1}
    channel.basic_publish("amq.direct", "to", b"", pika.BasicProperties(headers=headers))
    for queue in queues:
        [delivery] = drain(channel, queue)
        assert delivery.method.routing_key == "to"
        assert delivery.properties.headers == {"CC": ["cc", "to"], "other": 1}


def test_an_exchange_routes_on_through_an_internal_one(channel):
    channel.exchange_declare("front", "topic")
    channel.exchange_declare("back", "fanout", internal=True)
    channel.exchange_bind("back", "front", "eu.*")
    queue = bound_queue(channel, "back")
    publish_keys(channel, "front", ["eu.paris", "us.boston"])
    channel.exchange_unbind("back", "front", "eu.*")
    publish_keys(channel, "front", ["eu.rome"])

    [delivery] = drain(channel, queue)
    assert (delivery.method.exchange, delivery.body) == ("front", b"eu.paris")


def test_a_loop_of_exchanges_gives_one_copy(channel):
    for name in "ab":
        channel.exchange_declare(name, "fanout")
    for destination, source in ["ab", "ba", "aa"]:
        channel.exchange_bind(destination, source)
    queue = bound_queue(channel, "a")
    channel.queue_bind(queue, "b")
    publish_keys(channel, "a", ["once"])
    assert keys_in(channel, queue) == ["once"]


def test_alternate_exchanges_take_what_is_not_routed(channel):
    for name, alternate in [("first", "second"), ("second", "third"), ("third", "first")]:
        channel.exchange_declare(name, "direct", arguments={"alternate-exchange": alternate})
    first, third = bound_queue(channel, "first", "a"), bound_queue(channel, "third", "b")
    channel.queue_bind(third, "third", "a")
    for key in "ab":
        channel.basic_publish("first", key, key, mandatory=True)
    with pytest.raises(pika.exceptions.UnroutableError):
        channel.basic_publish("first", "c", "c", mandatory=True)
    assert (keys_in(channel, first), keys_in(channel, third)) == (["a"], ["b"])


def test_deleting_an_exchange_deletes_its_bindings(channel):
    channel.exchange_declare("x", "fanout")
    queue = bound_queue(channel, "x")
    channel.exchange_delete("x")
    assert not has_exchange(channel.connection, "x")
    channel.exchange_declare("x", "fanout")
    publish_keys(channel, "x", ["lost"])
    assert keys_in(channel, queue) == []


def test_an_auto_delete_exchange_goes_with_its_last_binding(channel):
    channel.exchange_declare("x", "fanout", auto_delete=True)
    first, second = bound_queue(channel, "x"), bound_queue(channel, "x")
    channel.queue_unbind(first, "x", "")
    assert has_exchange(channel.connection, "x")
    channel.queue_delete(second)
    assert not has_exchange(channel.connection, "x")


def test_removing_what_is_not_there_succeeds(channel):
    channel.exchange_delete("nope")
    channel.exchange_unbind("nope", "neither", "key")
    channel.queue_unbind("nope", "amq.direct", "key")
    assert channel.queue_delete("nope").method.message_count == 0
