"""The five delivery rules, between two shells and between a shell and another protocol's client."""

import re
from pathlib import Path

import pytest

from amqp_pika import Consumer
from broker import wait_until
from shell import QUEUE, integers

TUTORIAL = Path(__file__).parents[2] / "docs/tutorial.md"
GUID = re.compile(r"\b[0-9A-F]{32}\b")


class ShellReader:
    def __init__(self, request, priority=0, expression=""):
        self.shell = request.getfixturevalue("open_shell")(
            consumerPriority=priority, subscriptions=[{"expression": expression}]
        )
        self.leave = self.shell.leave
        self.die = self.shell.kill

    def take(self, count):
        wait_until(lambda: len(self.shell.list()) >= count)
        return self.shell.payloads()


class AmqpReader:
    def __init__(self, request, priority=0, expression="", argument="x-filter"):
        self.connection = request.getfixturevalue("connect_pika")()
        arguments = {"x-priority": priority} | ({argument: expression} if expression else {})
        self.consumer = Consumer(self.connection.channel(), QUEUE, arguments=arguments)
        self.leave = self.connection.close

    def take(self, count):
        return [delivery.body.decode() for delivery in self.consumer.take(count)]

    def die(self):
        # pika has no public way to drop its socket.
        self.connection._impl._transport._sock.shutdown(2)


class StompReader:
    def __init__(self, request, priority=0, expression="", argument="filter"):
        self.client = request.getfixturevalue("stomp_client")()
        headers = {"x-priority": priority} | ({argument: expression} if expression else {})
        self.client.subscribe("/queue/" + QUEUE.replace("/", "%2F"), {"ack": "client", **headers})
        self.die = self.client.close

    def take(self, count):
        return [self.client.take().body.decode() for _ in range(count)]

    def leave(self):
        self.client.ask("DISCONNECT")


@pytest.fixture(params=[ShellReader, AmqpReader, StompReader])
def other_reader(request):
    """`other_reader(priority, expression)` starts to read, and confirms nothing."""
    return lambda **settings: request.param(request, **settings)


def test_a_new_shell_gets_an_unconfirmed_message_with_the_same_guid(open_shell):
    first = open_shell("read,write")
    first.post("hello world")
    [message] = first.list()
    assert message.payload == "hello world"
    first.leave()

    assert open_shell().list() == [message]


def test_an_unconfirmed_message_goes_to_another_reader_and_back(open_shell, other_reader):
    first = open_shell("read,write")
    first.post("hello world")
    [message] = first.list()
    first.leave()

    second = other_reader()
    assert second.take(1) == ["hello world"]
    second.leave()

    assert open_shell().list() == [message]


def test_readers_take_turns_from_the_first(open_shell, other_reader):
    first = open_shell("read,write")
    second = other_reader()
    for payload in ["alice", "bob", "charlie"]:
        first.post(payload)

    assert first.payloads() == ["alice", "charlie"]
    assert second.take(1) == ["bob"]


@pytest.mark.parametrize("ending", ["leave", "kill"])
def test_what_a_shell_held_goes_to_the_reader_that_stays(open_shell, other_reader, ending):
    holder = open_shell("read,write")
    stayer = other_reader()
    holder.post("alice")
    assert holder.payloads() == ["alice"]

    getattr(holder, ending)()

    assert stayer.take(1) == ["alice"]


@pytest.mark.parametrize("ending", ["leave", "die"])
def test_what_another_reader_held_goes_to_the_shell(open_shell, other_reader, ending):
    writer = open_shell("write")
    holder = other_reader()
    stayer = open_shell()
    writer.post("alice")
    assert holder.take(1) == ["alice"]
    assert stayer.payloads() == []

    getattr(holder, ending)()

    assert stayer.payloads() == ["alice"]


def test_a_reader_of_higher_priority_gets_everything(open_shell, other_reader):
    low = open_shell("read,write", consumerPriority=0)
    high = other_reader(priority=1)
    low.post("alice", "bob", "charlie")

    assert high.take(3) == ["alice", "bob", "charlie"]
    assert low.payloads() == []


def test_a_shell_of_higher_priority_gets_everything(open_shell, other_reader):
    writer = open_shell("write")
    other_reader(priority=0)
    high = open_shell(consumerPriority=1)
    writer.post("alice", "bob", "charlie")

    assert high.payloads() == ["alice", "bob", "charlie"]


def test_a_subscription_takes_only_what_matches(open_shell):
    shell = open_shell("read,write", subscriptions=[{"expression": "x > 0"}])
    shell.post("zero", messageProperties=integers(x=0))
    assert shell.list() == []

    shell.post("one", messageProperties=integers(x=1))
    [message] = shell.list()
    assert (message.payload, message.properties) == ("one", "[ x (INT32) = 1 ]")


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        (ShellReader, {"expression": "x < 0"}),
        (AmqpReader, {"expression": "x < 0"}),
        (StompReader, {"expression": "x < 0"}),
        (AmqpReader, {"expression": "x BETWEEN -9 AND -1", "argument": "x-selector"}),
        (StompReader, {"expression": "x BETWEEN -9 AND -1", "argument": "selector"}),
    ],
)
def test_readers_with_different_filters_each_get_their_own(request, open_shell, kind, settings):
    positive = open_shell("read,write", subscriptions=[{"expression": "x > 0"}])
    negative = kind(request, **settings)
    for x in [0, 1, 2, -1, -2]:
        positive.post(str(x), messageProperties=integers(x=x))

    assert positive.payloads() == ["1", "2"]
    assert negative.take(2) == ["-1", "-2"]


def tutorial_steps():
    """Each line that the reader types: its terminal, the line, and what it is shown to print."""
    for terminal, block in re.findall(r"```text\n# (.*?)\n(.*?)```", TUTORIAL.read_text(), re.S):
        for typed, shown in re.findall(r"^([>$] .*)\n((?:[^>$].*\n)*)", block, re.M):
            yield terminal, typed, shown.splitlines()


def test_the_tutorial_prints_what_it_shows(start_shell):
    shells = {}
    real_guids = {}
    listings = 0
    for terminal, typed, shown in tutorial_steps():
        if typed == "$ koine shell":
            shells[terminal] = start_shell()
        elif typed == "> bye":
            shells.pop(terminal).leave()
        else:
            lines = [line for line in shells[terminal].run(typed) if not line.startswith("-->")]
            printed, expected = "\n".join(lines), "\n".join(shown)
            assert GUID.sub("", printed) == GUID.sub("", expected), typed
            for guid, real in zip(GUID.findall(expected), GUID.findall(printed), strict=True):
                assert real_guids.setdefault(guid, real) == real
            listings += typed == "> list"
    assert listings == TUTORIAL.read_text().count("\n> list\n") > 0
