"""Every workload and its bar. To add one, add an entry here."""

from signal import SIGKILL, SIGTERM
from typing import Protocol

from cluster_cases import OnPostgres, Takeover
from comparisons import OverAmqp10, OverSqs, SideBySide, Start, median_p99
from crossing_cases import Crossings, Door, all_pairs, ring
from delay_case import Delays
from disk_case import BesideBareLoop
from kafka_case import ProduceAndConsume
from list_cases import PushAndPop, RemoveNearEnds
from operator_cases import Search, Watched
from outcome import Row, at_least, at_most
from rig import Rig
from scale_cases import Backlog, Crowd, RateKept, Stragglers
from sdk_cases import Codec, WorkerOnRabbitMq
from usage import GIB, KIB


class Workload(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def title(self) -> str: ...

    def measure(self, rig: Rig) -> list[Row]: ...


CONFIRMED = "--confirms 1000 --prefetch 1000 --ack-every 100"
# Quorum queues are RabbitMQ's only kind that syncs to disk before it confirms.
DURABLE = f"--queue-type quorum {CONFIRMED}"

SPEED: tuple[Workload, ...] = (
    SideBySide("durable-16", "Durable, 16 B", f"{DURABLE} --size 16", at_least(20)),
    SideBySide("durable-1k", "Durable, 1 KiB", f"{DURABLE} --size 1024", at_least(7)),
    SideBySide(
        "unconfirmed-16",
        "No confirms, auto-ack, 16 B, durable classic queue",
        "--confirms 0 --auto-ack --size 16",
        at_least(12),
    ),
    SideBySide(
        "latency",
        "Durable, 1 KiB at 5,000 msg/s: p99 from publish to delivery",
        f"{DURABLE} --size 1024 --rate 5000",
        at_most(1 / 3),
        median_p99,
    ),
    OverAmqp10("amqp10", "Durable, 1 KiB over AMQP 1.0", f"{DURABLE} --size 1024", at_least(5)),
    OverSqs(
        "sqs",
        "SQS send, receive and delete in tens, 1 KiB, against durable AMQP",
        # Each connection has one batch under way, so this stays within RabbitMQ's windows.
        "--size 1024 --publishers 50 --consumers 100",
        f"{DURABLE} --size 1024",
        at_least(2),
    ),
    Start("start", "Start", ready=at_most(100, "ms"), memory=at_most(20, "MiB")),
)

ROUTING: tuple[Workload, ...] = (
    SideBySide(
        "topic",
        "Topic exchange, 10,000 bindings to 100 classic queues, 16 B",
        f"{CONFIRMED} --size 16 --exchange-type topic --bindings 10000 --queues 100",
        at_least(10),
    ),
    SideBySide(
        "fanout",
        "Fan-out to 100 classic queues, 16 B, counted in deliveries",
        f"{CONFIRMED} --size 16 --exchange-type fanout --queues 100",
        at_least(10),
    ),
)

SCALE: tuple[Workload, ...] = (
    *(
        Backlog(
            f"backlog-{queues}",
            title,
            f"{CONFIRMED} --size 100 --queues {queues}",
            deep_count=10_000_000,
            shallow_count=1_000_000,
            memory=at_most(128, "MiB"),
            ready=at_most(2000, "ms"),
            drain=at_least(0.5),
        )
        for queues, title in ((1, "100 B in one queue"), (100, "100 B over 100 queues"))
    ),
    Crowd(
        "crowd",
        "One busy queue",
        f"{CONFIRMED} --size 16",
        queues=10_000,
        connections=5_000,
        memory=at_most(200, "MiB"),
        rate_kept=at_least(0.8),
    ),
    Stragglers(
        "stragglers",
        "Stragglers",
        size=KIB,
        total_bytes=5 * GIB,
        keep_every=10_000,
        disk=at_most(512, "MiB"),
    ),
    Delays(
        "delayed", "Delayed messages", count=1_000_000, seconds=60, lateness=at_most(1000, "ms")
    ),
)

FILTERS: tuple[Workload, ...] = (
    RateKept(
        "equality",
        "100 consumers with different equality filters, against none",
        f"{CONFIRMED} --size 16 --consumers 100",
        "--filters",
        at_least(0.5),
    ),
    RateKept(
        "unmatched",
        "A filtered consumer behind a million messages that match nobody, against none",
        f"{CONFIRMED} --size 16 --filters",
        "--unmatched 1000000",
        at_least(0.9),
    ),
)

LISTS: tuple[Workload, ...] = (
    PushAndPop("list-16", "16 B, against Redis", 16, 2_000_000, at_least(1.5), at_least(1)),
    PushAndPop("list-1k", "1 KiB, against Redis", KIB, 500_000, at_least(1.5), at_least(1)),
    RemoveNearEnds(
        "lrem",
        "LREM near an end of a million elements, against a thousand",
        long=1_000_000,
        short=1000,
        rate_kept=at_least(0.5),
    ),
)

LOGS: tuple[Workload, ...] = (
    ProduceAndConsume("kafka", "1 KiB, acks=all", KIB, produce=at_least(1), consume=at_least(1)),
)

WINDOW = "--confirms 1000"
ACKED = "--prefetch 1000 --ack-every 100"
DOORS = (
    Door("amqp", "AMQP 0-9-1", "amqp", "amqp", WINDOW, ACKED),
    Door("amqp10", "AMQP 1.0", "amqp", "amqp10", WINDOW, ACKED),
    Door("stomp", "STOMP", "stomp", "stomp", WINDOW, ACKED),
    Door("sqs", "SQS", "sqs", "http", "--publishers 50", "--consumers 100"),
    Door("redis", "Redis", "redis", "redis", WINDOW, ACKED),
    Door("kafka", "Kafka", "kafka", "kafka", WINDOW, ""),
    Door("pulsar", "Pulsar", "pulsar", "pulsar", WINDOW, ACKED),
    Door("bmq", "BlazingMQ", "bmq", "bmq", WINDOW, ACKED),
)
RING, ALL_PAIRS = (
    Crossings(name, f"Durable, 1 KiB: {title}", DOORS, ways, "--size 1024", at_least(0.5))
    for name, title, ways in (
        ("ring", "each door to itself and to the next", ring(DOORS)),
        ("all-pairs", "each door to every door", all_pairs(DOORS)),
    )
)

SDK_WORKER = WorkerOnRabbitMq("worker", "C++ worker on RabbitMQ, against Python's", at_least(5))
SDK: tuple[Workload, ...] = (Codec("codec", "C++ SDK against Python's", at_least(10)), SDK_WORKER)

WATCHED: tuple[Workload, ...] = (
    Watched("console-16", "Durable, 16 B, console open", f"{DURABLE} --size 16", at_least(20)),
    Watched("console-1k", "Durable, 1 KiB, console open", f"{DURABLE} --size 1024", at_least(7)),
)
SEARCH = Search(
    "search",
    "A search of 1 KiB messages",
    backlog=f"{CONFIRMED} --size 1024",
    count=1_000_000,
    traffic=f"{DURABLE} --size 1024 --rate 1000",
    added=at_most(10, "ms"),
)

ON_POSTGRES = OnPostgres(
    "postgres-1k",
    "Durable, 1 KiB on PostgreSQL with a synchronous standby",
    f"{DURABLE} --size 1024",
    at_least(1),
)
TAKEOVERS: tuple[Workload, ...] = tuple(
    Takeover(
        name,
        f"From {cause} of the owner to the next confirm",
        ending,
        backlog=f"{CONFIRMED} --size 1024",
        count=1_000_000,
        bar=at_most(milliseconds, "ms"),
    )
    for name, cause, ending, milliseconds in (
        ("failover", "kill -9", SIGKILL, 5000),
        ("handover", "SIGTERM", SIGTERM, 1000),
    )
)

BESIDE_RABBITMQ = (*SPEED, *ROUTING, *WATCHED, ON_POSTGRES)
NEED_RABBITMQ = (*BESIDE_RABBITMQ, SDK_WORKER)
GROUPS = {
    "speed": SPEED,
    "disk": (BesideBareLoop("bare-loop", "Durable, 1 KiB", DURABLE, KIB),),
    "routing": ROUTING,
    "scale": SCALE,
    "filters": FILTERS,
    "lists": LISTS,
    "logs": LOGS,
    "crossings": (RING,),
    "sdk": SDK,
    "operating": (*WATCHED, SEARCH),
    "cluster": (ON_POSTGRES, *TAKEOVERS),
}
# These take too long for a run of everything.
ONLY_BY_NAME: tuple[Workload, ...] = (ALL_PAIRS,)
