"""The requests that the differential test sends to both brokers."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

Table = dict[str, Any]

EXCHANGE_TYPES = ("direct", "fanout", "topic", "headers")
KEYS = ("", "a", "b", "a.b", "a.b.c", "a..c")
PATTERNS = (*KEYS, "#", "*", "a.*", "a.#", "#.c", "*.b.#", "a.*.c")
QUEUE_COUNT = 5

# For each argument, the values to try besides `WRONG_VALUES`.
QUEUE_ARGUMENTS: dict[str, tuple[Any, ...]] = {
    "x-expires": (600_000, 0, 315_360_000_001),
    "x-message-ttl": (5, 0, 315_360_000_001),
    "x-dead-letter-exchange": ("",),
    "x-dead-letter-routing-key": (),
    "x-max-length": (5, 0),
    "x-max-length-bytes": (5,),
    "x-max-priority": (5, 0, 256),
    "x-overflow": ("drop-head", "reject-publish", "reject-publish-dlx"),
    "x-single-active-consumer": (5,),
    "x-delivery-limit": (5,),
    "x-max-age": ("5h", "5", "0s", "5x"),
    "x-dead-letter-strategy": ("at-most-once",),
    "x-max-in-memory-length": (5,),
    "x-max-in-memory-bytes": (5,),
    "x-queue-mode": ("lazy",),
    "x-queue-version": (2, 3),
    "x-quorum-initial-group-size": (1, 0),
    "x-initial-cluster-size": (1, 0),
    "x-queue-leader-locator": ("balanced",),
    "x-stream-max-segment-size-bytes": (500_000,),
    "x-stream-filter-size-bytes": (32, 5),
    "x-unheard-of": (),
}
WRONG_VALUES = (-1, "text", True)
# RabbitMQ answers these with 541 INTERNAL_ERROR.
CRASHES = (
    ("stream", "x-max-age", "text"),
    ("stream", "x-stream-offset", "text"),
    ("stream", "x-stream-offset", True),
)


@dataclass(frozen=True)
class Step:
    """`method` is one of a pika channel, or of `Client` where that has one."""

    method: str
    options: Table

    def __str__(self) -> str:
        listed = ", ".join(f"{name}={value!r}" for name, value in self.options.items())
        return f"{self.method}({listed})"


def step(method: str, /, **options: Any) -> Step:
    return Step(method, options)


def argument_steps() -> Iterator[Step]:
    """Every known argument with good and bad values, on a new queue and on one that lacks it."""
    for kind in ("classic", "quorum", "stream"):
        typed = {"x-queue-type": kind}
        yield step("queue_declare", queue="plain", durable=True, arguments=typed)
        for name, values in QUEUE_ARGUMENTS.items():
            for value in (*values, *WRONG_VALUES):
                if (kind, name, value) in CRASHES:
                    continue
                for queue in ("new", "plain"):
                    arguments = typed | {name: value}
                    yield step("queue_declare", queue=queue, durable=True, arguments=arguments)
                yield step("queue_delete", queue="new")
        for other in (None, "classic", "quorum", "stream", "text", 5):
            arguments = {} if other is None else {"x-queue-type": other}
            yield step("queue_declare", queue="plain", durable=True, arguments=arguments)
        for flags in ({"durable": False}, {"exclusive": True}, {"auto_delete": True}):
            for queue in ("new", "plain"):
                yield step(
                    "queue_declare", queue=queue, arguments=typed, **{"durable": True} | flags
                )
            yield step("queue_delete", queue="new")
        for name in ("x-priority", "x-stream-offset"):
            for value in (5, "first", "5h", *WRONG_VALUES):
                if (kind, name, value) not in CRASHES:
                    yield step("try_consume", queue="plain", arguments={name: value})
        yield step("get", queue="plain", auto_ack=True)
        yield step("queue_purge", queue="plain")
        for condition in ({"if_unused": True}, {"if_empty": True}, {}):
            yield step("queue_delete", queue="plain", **condition)
    for value in WRONG_VALUES:
        yield step("exchange_declare", exchange="new", arguments={"alternate-exchange": value})
        yield step("exchange_delete", exchange="new")


class RandomSteps:
    """Few names and keys, so that the steps keep meeting each other's work."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._queues = [f"s{seed}.q{number}" for number in range(QUEUE_COUNT)]
        self._exchanges = {f"s{seed}.{kind}": kind for kind in EXCHANGE_TYPES}
        self._usual = {queue: self._queue_options(queue) for queue in self._queues}
        self._bindings: list[Table] = []
        self._published = 0

    def take(self, count: int) -> Iterator[Step]:
        for exchange, kind in self._exchanges.items():
            yield step("exchange_declare", exchange=exchange, exchange_type=kind, durable=True)
        for options in self._usual.values():
            yield step("queue_declare", **options)
        yield from (self._bind() for _ in range(2 * QUEUE_COUNT))
        weights: dict[Callable[[], Step], int] = {
            self._publish: 30,
            self._get: 25,
            self._settle: 18,
            self._declare_queue: 8,
            self._declare_exchange: 4,
            self._bind: 7,
            self._unbind: 2,
            self._remove: 3,
        }
        for make in self._random.choices(list(weights), list(weights.values()), k=count):
            yield make()
        for queue in self._queues:
            yield from (step("get", queue=queue, auto_ack=True) for _ in range(3))
        yield from (step("exchange_delete", exchange=exchange) for exchange in self._exchanges)
        yield from (step("queue_delete", queue=queue) for queue in self._queues)

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _queue(self) -> str:
        return "missing" if self._chance(0.02) else self._random.choice(self._queues)

    def _exchange(self) -> str:
        unusual = self._chance(0.04)
        return self._random.choice(["missing", ""] if unusual else list(self._exchanges))

    def _some_headers(self) -> Table:
        return {name: self._random.choice((1, "1")) for name in "hk" if self._chance(0.5)}

    def _queue_options(self, queue: str) -> Table:
        """Only the first queue refuses, and takes no dead letters. The last takes any."""
        pick = self._random.choice
        first, *middle, last = self._queues
        is_quorum = queue in middle and self._chance(0.5)
        arguments: Table = {"x-queue-type": "quorum"} if is_quorum else {}
        if queue == first or self._chance(0.4):
            arguments |= pick(({"x-max-length": pick((1, 2, 4))}, {"x-max-length-bytes": 8}))
        if queue == first:
            arguments["x-overflow"] = pick(("reject-publish", "reject-publish-dlx"))
        if self._chance(0.4):
            arguments |= {"x-delivery-limit": pick((0, 1))} if is_quorum else {"x-max-priority": 5}
        if queue != last and self._chance(0.7):
            target = (
                last if is_quorum else pick([each for each in self._queues[1:] if each != queue])
            )
            arguments |= {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": target}
        return {"queue": queue, "durable": is_quorum or self._chance(0.7), "arguments": arguments}

    def _declare_queue(self) -> Step:
        queue = self._random.choice(self._queues)
        if self._chance(0.15):
            return step("queue_declare", queue=self._queue(), passive=True)
        options = self._usual[queue] if self._chance(0.6) else self._queue_options(queue)
        return step("queue_declare", **options)

    def _declare_exchange(self) -> Step:
        exchange, kind = self._random.choice(list(self._exchanges.items()))
        changes: list[Table] = [
            {},
            {},
            {"exchange_type": self._random.choice((*EXCHANGE_TYPES, "unheard-of"))},
            {"durable": False},
            {"internal": True},
            {"auto_delete": True},
            {"passive": True},
            {"exchange": "amq.mine"},
            {"arguments": {"alternate-exchange": self._random.choice(list(self._exchanges))}},
        ]
        usual = {"exchange": exchange, "exchange_type": kind, "durable": True}
        return step("exchange_declare", **usual | self._random.choice(changes))

    def _bind(self) -> Step:
        exchange = self._exchange()
        options: Table = {"routing_key": self._random.choice(PATTERNS)}
        if self._exchanges.get(exchange) == "headers":
            match = self._random.choice(("all", "any", "all-with-x", "any-with-x", "some", 1))
            options["arguments"] = self._some_headers() | {"x-match": match}
        if self._chance(0.2):
            options |= {"source": exchange, "destination": self._exchange()}
        else:
            options |= {"exchange": exchange, "queue": self._queue()}
        self._bindings.append(options)
        return step("queue_bind" if "queue" in options else "exchange_bind", **options)

    def _unbind(self) -> Step:
        options = self._random.choice(self._bindings)
        return step("queue_unbind" if "queue" in options else "exchange_unbind", **options)

    def _publish(self) -> Step:
        is_direct = self._chance(0.4)
        keys = self._queues if is_direct else KEYS
        headers = self._some_headers()
        headers |= {
            name: [self._random.choice(keys)] for name in ("CC", "BCC") if self._chance(0.1)
        }
        optional: Table = {
            "headers": headers,
            "priority": self._random.choice((0, 1, 4, 5, 9)),
            "delivery_mode": self._random.choice((1, 2)),
            "expiration": "soon" if self._chance(0.05) else "600000",
            "content_type": "text/plain",
            "message_id": "m",
            "timestamp": 1_700_000_000,
        }
        self._published += 1
        return step(
            "publish",
            exchange="" if is_direct else self._exchange(),
            routing_key=self._random.choice(keys),
            body=b"m%d" % self._published,
            mandatory=self._chance(0.5),
            properties={name: value for name, value in optional.items() if self._chance(0.5)},
        )

    def _get(self) -> Step:
        return step("get", queue=self._random.choice(self._queues), auto_ack=self._chance(0.2))

    def _settle(self) -> Step:
        options: list[Table] = [
            {"how": "basic_ack", "multiple": self._chance(0.3)},
            {"how": "basic_nack", "requeue": self._chance(0.5)},
            {"how": "basic_reject", "requeue": self._chance(0.5)},
        ]
        return step("settle", choice=self._random.randrange(1000), **self._random.choice(options))

    def _remove(self) -> Step:
        queue = self._queue()
        return self._random.choice(
            (
                step("queue_purge", queue=queue),
                step("queue_delete", queue=queue),
                step("queue_delete", queue=self._queues[-1], if_empty=True),
                step("exchange_delete", exchange=self._exchange(), if_unused=self._chance(0.5)),
            )
        )
