"""The SDK's STOMP transport: on Koine, and on a stand-in that calls itself Artemis or RabbitMQ."""

import itertools
import json
import queue
import socketserver
import threading
import time
from contextlib import ExitStack

import pytest

from broker import HOST, PATIENCE_SECONDS, wait_until
from sdk_brokers import Target, door_url, with_options
from sdk_probe import SdkError, envelope
from stomp_socket import StompSocket, encode

ARTEMIS, RABBITMQ = "ActiveMQ-Artemis/2.37.0 ActiveMQ Artemis Messaging Engine", "RabbitMQ/4.2.5"
COMMANDS = ("CONNECT", "SEND", "SUBSCRIBE", "ACK", "NACK", "DISCONNECT")


class Connection(StompSocket, socketserver.BaseRequestHandler):
    def __init__(self, request, address, server):
        self.socket, self.stream = request, request.makefile("rb")
        socketserver.BaseRequestHandler.__init__(self, request, address, server)

    def handle(self):
        with self.stream:
            for frame in iter(self.read, None):
                self.server.heard[frame.command].put(frame)
                if frame.command == "CONNECT":
                    self.server.newest = self
                    self.socket.sendall(self.server.greeting)
                for receipt in frame.values("receipt"):
                    self.write("RECEIPT", {"receipt-id": receipt})


class StandIn(socketserver.ThreadingTCPServer):
    """Says yes to everything."""

    daemon_threads = True
    block_on_close = False

    def __init__(self, greeting):
        super().__init__((HOST, 0), Connection)
        self.url = "stomp://{}:{}".format(*self.server_address)
        self.greeting = greeting
        self.newest = None
        self.heard = {command: queue.SimpleQueue() for command in COMMANDS}
        self._ids = itertools.count(1)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def next(self, command):
        return self.heard[command].get(timeout=PATIENCE_SECONDS)

    def deliver(self, body, headers=None):
        self.newest.write("MESSAGE", {"ack": next(self._ids), **(headers or {})}, body)


@pytest.fixture
def stand_in():
    with ExitStack() as cleanup:

        def start(name="", heart_beat="0,0", greeting=None):
            headers = {"version": "1.2", "server": name, "heart-beat": heart_beat}
            server = cleanup.enter_context(StandIn(greeting or encode("CONNECTED", headers)))
            cleanup.callback(server.shutdown)
            return server

        yield start


@pytest.fixture
def url(shared_broker):
    return door_url(shared_broker, "stomp")


@pytest.fixture
def name(url):
    return Target("stomp", url).new_queue()


@pytest.fixture
def witness(shared_broker, stomp_socket):
    client = stomp_socket(shared_broker)
    client.connect()
    return client


def test_a_job_is_text_with_the_bindings_headers(probe, url, name, witness):
    probe.open(url).send(name, body := envelope(attempts=2), b"\xff\0")
    witness.subscribe(name)
    job, other = witness.take(), witness.take()
    stamped = ("subscription:", "destination:", "message-id:", "redelivered:")
    assert job.body == body
    assert {line for line in job.lines if not line.startswith(stamped)} == {
        "content-type:application/json",
        f"correlation-id:{json.loads(body)['trace_id']}",
        "persistent:true",
        "bq_schema_version:1",
        "bq_source_lang:php",
        "bq_attempts:2",
        "bq_app_id:babelqueue",
    }
    assert (other["content-length"], other.body) == ("2", b"\xff\0")


def test_a_retry_that_raised_only_the_header_counts(probe, url, name, witness):
    witness.send(name, envelope(), headers={"bq_attempts": 2, "AMQ_SCHEDULED_DELAY": 1})
    delivery = probe.open(url).take(name)
    assert (delivery["attempts"], delivery["all_headers"]) == (2, {"bq_attempts": "2"})


def test_a_key_travels_and_no_header_steers_the_frame(probe, url, name):
    transport = probe.open(url)
    steering = {"transaction": "t", "destination": "other", "AMQ_SCHEDULED_DELAY": "900000"}
    transport.send(name, envelope(), key="k", headers=steering)
    delivery = transport.take(name)
    assert (delivery["key"], delivery["headers"]) == ("k", {})


def test_a_message_with_more_headers_than_a_send_may_have_is_received(
    probe, shared_broker, url, name
):
    headers = {f"h{n}": "v" * 300 for n in range(400)}
    probe.open(door_url(shared_broker, "pulsar")).send(name, envelope(), headers=headers)
    assert probe.open(url).take(name)["headers"] == headers


def test_a_refused_write_leaves_the_delivery_ours(probe, url, name, witness):
    witness.send(name, envelope())
    transport = probe.open(with_options(url, prefix="/amq/queue/"))
    delivery = transport.receive(name)
    with pytest.raises(SdkError, match="does not exist") as refusal:
        transport.dead_letter("missing", delivery, envelope())
    assert refusal.value.kind == "refused"
    transport.retry(name, delivery, again := envelope())
    transport.close()
    assert witness.drain(name) == [again]


def test_a_body_that_is_too_large_is_refused(start_broker, probe):
    url = door_url(start_broker(config="limits.message_size = 4096"), "stomp")
    with pytest.raises(SdkError, match="body too large") as refusal:
        probe.open(url).send("orders", b"\xff" * 100_000)
    assert refusal.value.kind == "refused"


def test_the_path_is_the_virtual_host(start_broker, probe, stomp_socket):
    broker = start_broker(config='virtual_hosts = ["shop"]')
    probe.open(door_url(broker, "stomp") + "/shop").send("orders", body := envelope())
    client = stomp_socket(broker)
    client.connect({"host": "shop"})
    assert client.drain("orders") == [body]


def test_what_was_fetched_ahead_goes_to_others_when_the_window_shrinks(probe, url, name):
    slow, other = probe.open(url), probe.open(url)
    slow.send(name, *(bodies := [envelope({"n": n}) for n in range(6)]))
    slow.acknowledge(slow.receive(name, window=10))
    assert slow.receive(name, window=1)["body"] == bodies[1]
    assert [other.take(name)["body"] for _ in range(4)] == bodies[2:]


def test_heartbeats_keep_a_slow_job_ours(probe, url, name, witness):
    witness.send(name, envelope())
    transport = probe.open(with_options(url, heartbeat=1))
    delivery = transport.receive(name)
    # Koine drops a client that is silent for 2 s.
    end = time.monotonic() + 2.5
    wait_until(lambda: transport("keep_alive") or time.monotonic() > end)
    transport.acknowledge(delivery)
    transport.close()
    assert witness.drain(name) == []


def test_a_server_that_falls_silent_is_lost(probe, stand_in):
    transport = probe.open(with_options(stand_in(heart_beat="1000,0").url, heartbeat=1))
    with pytest.raises(SdkError, match="stopped sending heartbeats") as failure:
        transport.receive("orders")
    assert failure.value.kind == "lost"


def test_artemis_is_asked_for_anycast_and_a_window_in_bytes(probe, stand_in):
    server = stand_in(ARTEMIS)
    transport = probe.open(server.url)
    transport.send("orders", envelope())
    send = server.next("SEND")
    assert (send["destination"], send["destination-type"]) == ("orders", "ANYCAST")
    transport.poll("orders", 0)
    subscribe = server.next("SUBSCRIBE")
    assert (subscribe["subscription-type"], subscribe["consumer-window-size"]) == ("ANYCAST", "0")

    server.deliver(b"x" * 100_000, {"expires": 0, "priority": 4, "_AMQ_ROUTING_TYPE": 1})
    assert transport.receive("orders", window=3)["all_headers"] == {}
    transport.poll("orders", 0, window=3)
    windows = [int(server.next("SUBSCRIBE")["consumer-window-size"]) for _ in range(2)]
    assert windows[0] < 100_000 < windows[1]


@pytest.mark.parametrize("server_name", [ARTEMIS, "unheard of"])
def test_no_nack_goes_where_it_might_discard(probe, stand_in, server_name):
    server = stand_in(server_name)
    transport = probe.open(server.url)
    transport.poll("orders", 0, window=2)
    server.next("DISCONNECT")
    server.deliver(b"first")
    server.deliver(b"second")
    first, second = (transport.receive("orders", window=2) for _ in range(2))
    transport.give_back(first)
    transport.acknowledge(second)
    server.next("DISCONNECT")
    assert server.next("ACK")["id"] == "2"
    assert server.heard["NACK"].empty()
    assert server.heard["ACK"].empty()


def test_rabbitmq_gets_a_prefix_and_no_delay(probe, stand_in):
    server = stand_in(RABBITMQ)
    transport = probe.open(server.url)
    assert not transport.traits["can_back_off"]
    with pytest.raises(SdkError, match="delay") as refusal:
        transport.send("orders", envelope(), delay_ms=10)
    assert refusal.value.kind == "unsupported"
    transport.poll("orders", 0, window=7)
    subscribe = server.next("SUBSCRIBE")
    assert (subscribe["destination"], subscribe["prefetch-count"]) == ("/queue/orders", "7")


@pytest.mark.parametrize(
    ("greeting", "kind", "reason"),
    [
        (encode("ERROR", {"message": "Bad"}, b"passcode:hunter2"), "refused", r"Bad: passcode:\*"),
        (encode("ERROR", {"message": "the broker is shutting down"}), "lost", "shutting down"),
        (encode("CONNECTED", {"version": "1.1"}), "refused", "does not speak STOMP 1.2"),
        (b"HTTP/1.1 400 Bad Request\r\n", "refused", "not STOMP"),
    ],
)
def test_a_bad_greeting_is_named(probe, stand_in, greeting, kind, reason):
    with pytest.raises(SdkError, match=reason) as failure:
        probe.open(stand_in(greeting=greeting).url.replace("//", "//ann:hunter2@"))
    assert failure.value.kind == kind
    assert "hunter2" not in str(failure.value)


def test_an_error_that_answers_nothing_is_a_loss(probe, stand_in):
    server = stand_in()
    transport = probe.open(server.url)
    transport.poll("orders", 0)
    server.newest.write("ERROR", {"message": "go away"})
    with pytest.raises(SdkError, match="go away") as failure:
        transport.receive("orders")
    assert failure.value.kind == "lost"
