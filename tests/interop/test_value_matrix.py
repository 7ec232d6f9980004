"""Headers of every type that a door has, drawn from a seed, never keep a message from any door."""

import datetime
import decimal
import random
import uuid
from contextlib import closing

import proton
import pytest

from door_clients import DOORS, QUEUE

SEED = 7
NAMES = ["plain", "x-extension", "x-opt-own", "with space", "ünï", "n" * 200, "priority", "x-death"]
TEXTS = ["", "text", "é\n:\\\0", "long " * 500]


def plain_values(draw):
    return [None, True, -1, draw.choice(TEXTS), draw.randbytes(draw.randrange(9))]


def amqp09_value(draw, depth=0):
    when = datetime.datetime.fromtimestamp(draw.randrange(2**32), datetime.UTC)
    choices = [*plain_values(draw), 2**40, decimal.Decimal("-1.25"), when]
    if depth < 3:
        choices += [[amqp09_value(draw, depth + 1)] * 2, {"in": amqp09_value(draw, depth + 1)}]
    return draw.choice(choices)


def amqp10_values(draw, leaving):
    integers = [proton.byte(-8), proton.ubyte(200), proton.short(-9), proton.ushort(60_000)]
    integers += [2**40, proton.int32(-7), proton.uint(2**32 - 1), proton.ulong(2**64 - 1)]
    reals = [0.5, proton.float32(1.5), float("nan"), float("inf"), float("-inf")]
    decimals = [proton.decimal128(bytes(16))]
    others = [proton.symbol("s"), proton.timestamp(1234), uuid.UUID(int=5)]
    # That SDK has no decoder for these, and a bare message is never changed.
    if leaving != "ServiceBus":
        others += [proton.decimal32(1), proton.decimal64(2), proton.char("é")]
    scalars = [*plain_values(draw), *integers, *reals, *decimals, *others]
    array = proton.Array(proton.UNDESCRIBED, proton.Data.STRING, "a", "b")
    return [*scalars, array, scalars, {1: scalars, "k": {}}, proton.Described(proton.ulong(9), "d")]


def values_of(door, leaving, draw):
    if door == "Amqp":
        return plain_values(draw) + [amqp09_value(draw) for _ in range(30)]
    if door == "Artemis":
        return amqp10_values(draw, leaving)
    if door == "ServiceBus":
        return [None, True, -1, *TEXTS, 0.5, uuid.UUID(int=5), datetime.datetime.now(datetime.UTC)]
    if door == "Kafka":
        return [*plain_values(draw)[3:], None, b"\xff", *TEXTS]
    if door == "Pulsar":
        return TEXTS
    return [True, -1, 2**40, "text", b"\xff"] if door == "BlazingMq" else ["text", "007", "é: \\"]


@pytest.mark.parametrize("leaving", DOORS)
@pytest.mark.parametrize("entering", [name for name, door in DOORS.items() if door.has_headers])
def test_no_value_keeps_a_message_from_arriving(broker, entering, leaving):
    draw = random.Random(f"{SEED} {entering} {leaving}")
    values = values_of(entering, leaving, draw)
    names = NAMES[:1] if entering in {"Stomp", "BlazingMq", "Sqs"} else NAMES
    with closing(DOORS[entering](broker)) as sender:
        for number, value in enumerate(values):
            sender.send(
                b"%d" % number, dict.fromkeys(draw.choices(names, k=3), value) | {"mark": QUEUE}
            )
    with closing(DOORS[leaving](broker)) as receiver:
        receiver.listen()
        for number in range(len(values)):
            body, headers = receiver.take()
            assert body == b"%d" % number
            assert headers.get("mark") == (QUEUE if receiver.has_headers else None)
