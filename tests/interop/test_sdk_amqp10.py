"""What the SDK's artemis:// and sb:// transports do beyond the contract of all transports."""

import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from urllib.parse import quote

import pytest
from azure.servicebus._pyamqp.utils import generate_sas_token
from babelqueue import BabelQueue
from proton import symbol, ubyte, uint, ushort

from amqp10_proton import Peer
from amqp10_socket import BEGIN, HEADER, OPEN, SASL_HEADER, WINDOW, Amqp10Socket, frame, section
from broker import HOST, wait_until
from logins import amqp_login
from sdk_brokers import door_url, with_options
from sdk_probe import URN, SdkError, envelope
from service_bus_config import KEY, KEY_NAME, connection_string, start_with_config

pytest_plugins = ["sdk_amqp10_fixtures"]

DATA, SEQUENCE, VALUE = 0x75, 0x76, 0x77
EMPTY_FRAME = b"\0\0\0\x08\2\0\0\0"


def refusal_of(act, *arguments, **options):
    with pytest.raises(SdkError) as caught:
        act(*arguments, **options)
    assert caught.value.kind == "refused"
    return str(caught.value)


def test_every_form_of_body_is_read(probe, shared_broker):
    forms = [
        (section(VALUE, "text"), b"text"),
        (section(VALUE, b"\xffvalue"), b"\xffvalue"),
        (section(DATA, b"one"), b"one"),
        (section(DATA, b"one, ") + section(DATA, b"two"), b"one, two"),
        (section(DATA, b""), b""),
        (section(VALUE, None), b""),
        (section(SEQUENCE, [1, 2]), section(SEQUENCE, [1, 2])),
    ]
    with closing(Amqp10Socket(shared_broker)) as raw:
        raw.open()
        raw.attach_sender("forms")
        for encoded, _ in forms:
            raw.put(encoded)
    transport = probe.open(door_url(shared_broker, "artemis"))
    assert [transport.take("forms")["body"] for _ in forms] == [body for _, body in forms]


def test_bytes_that_are_no_text_are_a_data_section(probe, stage):
    probe.open(stage.url).send(stage.queue, b"\xff\xfe")
    message = stage.take()
    assert (message.body, message.inferred) == (b"\xff\xfe", True)


def test_a_message_over_the_brokers_limit_is_refused(probe, stage):
    order = {"url": stage.url, "queue": stage.queue}
    assert probe("pass_large_body", size=3 << 20, **order)
    assert "too large" in refusal_of(probe, "pass_large_body", size=5 << 20, **order)


def test_a_message_over_the_sdks_limit_is_neither_sent_nor_taken(probe, start_broker):
    broker = start_broker(config='limits.message_size = "130MiB"')
    order = {"url": door_url(broker, "artemis"), "queue": "larger"}
    assert "too large" in refusal_of(probe, "pass_large_body", size=(128 << 20) + 1, **order)

    with amqp_login(broker) as connection:
        channel = connection.channel()
        channel.confirm_delivery()
        channel.queue_declare("larger")
        channel.basic_publish("", "larger", bytes(130 << 20))
        transport = probe.open(order["url"])
        assert "more than 134217728 bytes" in refusal_of(transport.receive, "larger")
        transport.close()
        wait_until(lambda: channel.queue_declare("larger", passive=True).method.message_count == 1)


def test_a_name_that_jms_forbids_is_sent_as_it_is(probe, artemis):
    probe.open(artemis.url).send(artemis.queue, b"x", headers={"bq-replay-bypass": "1"})
    assert artemis.take().properties == {"bq-replay-bypass": "1"}


def test_a_delay_is_named_beside_its_schedule(probe, stage):
    before = time.time()
    probe.open(stage.url).send(stage.queue, envelope(), delay_ms=50)
    message = stage.take()
    annotation, name, value = {
        "artemis": ("x-opt-delivery-time", "bq_delay", "50"),
        "sb": ("x-opt-scheduled-enqueue-time", "bq-delay", 50),
    }[stage.transport]
    assert message.properties[name] == value
    assert before * 1000 + 49 <= message.annotations[annotation] <= time.time() * 1000


def test_a_delivery_holds_nothing_that_the_broker_stamped(probe, stage):
    stage.put("x", properties={"own": "1"}, annotations={symbol("x-opt-own"): "2"})
    # Ten failures make a dead letter of it.
    stage.fail(10)
    queue = "DLQ" if stage.transport == "artemis" else f"{stage.queue}/$DeadLetterQueue"
    assert probe.open(stage.url).take(queue)["all_headers"] == {"own": "1", "x-opt-own": "2"}


def test_a_retry_stays_in_its_group(probe, stage):
    stage.put(envelope().decode(), group_id="customer-7")
    probe("work", url=stage.url, queue=stage.queue, fail_below=1, deliveries=1)
    probe.done()
    message = stage.take()
    assert (json.loads(message.body)["attempts"], message.group_id) == (1, "customer-7")


def test_artemis_does_not_count_what_is_given_back_and_service_bus_does(probe, stage):
    transport = probe.open(stage.url)
    transport.send(stage.queue, envelope())
    transport.give_back(transport.receive(stage.queue))
    assert transport.take(stage.queue)["redeliveries"] == {"artemis": 0, "sb": 1}[stage.transport]


def test_no_more_than_the_window_is_taken(probe, stage):
    transport = probe.open(stage.url)
    transport.send(stage.queue, *(b"%d" % n for n in range(8)))
    first = transport.receive(stage.queue, window=5)
    assert stage.bodies() == [b"5", b"6", b"7"]
    transport.acknowledge(first)
    assert transport.receive(stage.queue, window=1)["body"] == b"1"
    assert stage.bodies() == [b"2", b"3", b"4"]


def test_credit_that_was_not_used_is_taken_back(probe, stage):
    transport = probe.open(stage.url)
    assert transport.poll(stage.queue, 0, window=5) is None
    transport("stop_receiving")
    stage.put("later")
    assert stage.bodies() == [b"later"]


def test_a_refusal_leaves_the_connection_fit_for_more(probe, stage):
    transport = probe.open(stage.url_as("no-dead-letters:secret"))
    assert "needs a right" in refusal_of(transport.send, f"{stage.queue}.dlq", b"x")
    assert "1 to 1024 bytes" in refusal_of(transport.send, "", b"x")
    assert "no NUL" in refusal_of(transport.poll, "a\0b")
    transport.send(stage.queue, b"kept")
    assert stage.bodies() == [b"kept"]


def test_a_message_that_a_full_queue_rejects_fails_the_send(probe, stage):
    transport, queue = probe.open(stage.url), f"short-{stage.queue}"
    assert "did not take a message" in refusal_of(transport.send, queue, b"1", b"2")
    assert transport.take(queue)["body"] == b"1"


def test_a_queue_that_is_deleted_under_a_receiver_is_a_loss(probe, stage):
    transport = probe.open(stage.url)
    assert transport.poll(stage.queue, 0) is None
    with amqp_login(stage.broker, "admin", "admin") as connection:
        connection.channel().queue_delete(stage.queue)
    with pytest.raises(SdkError, match="ended the link from") as failure:
        transport.receive(stage.queue)
    assert failure.value.kind == "lost"


def test_more_queues_are_sent_to_than_links_are_kept(probe, artemis):
    transport = probe.open(artemis.url)
    for n in [*range(70), 0]:
        transport.send(f"{artemis.queue}-{n}", b"x")
    assert artemis.bodies("-0") == [b"x", b"x"]


def test_a_login_is_needed_where_there_are_users(probe, stage):
    def send():
        probe.open(stage.url_as("")).send(stage.queue, b"x")

    assert ("no key" if stage.transport == "sb" else "log") in refusal_of(send)


def test_a_port_of_another_protocol_is_refused(probe, guarded_broker):
    url = "artemis://{}:{}".format(*guarded_broker.address("stomp"))
    assert "does not open an AMQP 1.0 connection" in refusal_of(probe.open, url)


@pytest.mark.parametrize(
    ("url", "complaint"),
    [
        ("artemis://127.0.0.1:1/orders", "takes no path"),
        ("sb://name@127.0.0.1:1", "both its name and its value"),
        ("sb://127.0.0.1:1?token_lifetime=3", "at least 4"),
    ],
)
def test_a_wrong_url_is_refused(probe, url, complaint):
    assert complaint in refusal_of(probe.open, url)


def test_keep_alive_sends_heartbeats(probe):
    """To a peer that asks for them often, which Koine cannot be told to do."""
    with socket.create_server((HOST, 0)) as server, ThreadPoolExecutor() as pool:
        opening = pool.submit(probe.open, "artemis://{}:{}".format(*server.getsockname()))
        connection, _ = server.accept()
        with connection:
            connection.sendall(SASL_HEADER + frame(0x40, symbol("ANONYMOUS"), kind=1))
            heard = bytearray()

            def has_said(text):
                with suppress(BlockingIOError):
                    heard.extend(connection.recv(4096, socket.MSG_DONTWAIT))
                return text in heard

            wait_until(lambda: has_said(b"ANONYMOUS"))
            connection.sendall(
                frame(0x44, ubyte(0), kind=1)
                + HEADER
                + frame(OPEN, "peer", None, None, None, uint(200))
            )
            wait_until(lambda: has_said(b"\x00\x53\x11"), "its begin")
            connection.sendall(frame(BEGIN, ushort(0), uint(0), WINDOW, WINDOW))
            transport = opening.result()
            wait_until(lambda: transport("keep_alive") or has_said(EMPTY_FRAME))


def test_a_silent_broker_is_given_up(probe, broker):
    transport = probe.open(with_options(door_url(broker, "artemis"), timeout=1))
    assert transport.poll("orders", 0) is None
    with broker.paused(), pytest.raises(SdkError, match="idle") as failure:
        transport.poll("orders", 20_000)
    assert failure.value.kind == "lost"


@pytest.mark.parametrize(
    ("url", "endpoint", "has_tls"),
    [
        ("sb://shop", "shop.servicebus.windows.net:5671", True),
        (
            "sb://k:v@shop.servicebus.chinacloudapi.cn",
            "shop.servicebus.chinacloudapi.cn:5671",
            True,
        ),
        ("sb://koine:6000", "koine:6000", True),
        ("sb://koine?tls=0", "koine:5672", False),
        ("sb://", "localhost:5672", False),
        ("sb://127.0.0.1?tls=1", "127.0.0.1:5671", True),
        ("Endpoint=sb://shop.servicebus.windows.net/", "shop.servicebus.windows.net:5671", True),
        ("Endpoint=sb://emulator;UseDevelopmentEmulator=true", "emulator:5672", False),
    ],
)
def test_where_a_service_bus_url_leads(probe, url, endpoint, has_tls):
    assert probe("locate_namespace", url=url) == [endpoint, has_tls]


def test_a_signature_that_was_made_elsewhere_covers_its_own_entity(probe, bus):
    at = "{}:{}".format(*bus.broker.address("amqp"))
    token = generate_sas_token(f"sb://{at}/{bus.queue}", "admin", "admin")
    for url in (
        f"Endpoint=sb://{at};SharedAccessSignature={token};UseDevelopmentEmulator=true",
        f"sb://{at}?token={quote(token, safe='')}",
    ):
        transport = probe.open(url)
        transport.send(bus.queue, b"x")
        assert "no valid token covers" in refusal_of(transport.send, "other", b"x")
    assert bus.bodies() == [b"x", b"x"]


def test_tokens_are_renewed_while_waiting_and_while_a_job_runs(start_probe, bus):
    url = with_options(bus.url, token_lifetime=4)
    waiting, working = start_probe(), start_probe()
    bus.put(envelope())
    working("work", url=url, queue=bus.queue, hold=True, deliveries=1)
    working.next_job()
    assert waiting.open(url).poll(f"{bus.queue}-empty", 5500) is None
    working("let_go")
    assert (working.done(), working.warnings, bus.bodies()) == (1, [], [])


def test_a_job_that_fails_on_a_subscription_is_abandoned(probe, bus):
    transport, subscription = probe.open(bus.url), f"{bus.queue}/Subscriptions/all"
    assert transport.poll(subscription, 0) is None
    transport.close()
    bus.put(envelope())
    probe("work", url=bus.url, queue=subscription, fail_below=1, deliveries=2)
    assert [probe.next_job()["attempts"] for _ in range(2)] == [0, 1]
    assert any("only a queue or a topic" in warning for warning in probe.warnings)


def test_a_native_dead_letter_has_its_reason(probe, bus):
    bus.put(b"not json", inferred=True)
    probe("work", url=bus.url, queue=bus.queue, deliveries=1)
    message = bus.take("/$DeadLetterQueue")
    assert (message.body, message.properties["DeadLetterReason"]) == (b"not json", "poison")
    assert "no envelope" in message.properties["DeadLetterErrorDescription"]


@pytest.fixture
def emulator(start_broker, tmp_path):
    return start_with_config(start_broker, tmp_path, "--user", f"{KEY_NAME}:{KEY}")


def test_a_lock_that_was_lost_is_expired(probe, emulator):
    slow, other = (probe.open(connection_string(emulator)) for _ in range(2))
    slow.send("brief", envelope())
    late = slow.receive("brief")
    again = other.receive("brief")
    with pytest.raises(SdkError) as failure:
        slow.acknowledge(late)
    assert (failure.value.kind, again["redeliveries"]) == ("expired", 1)
    slow.send("brief", b"the connection goes on")


def test_duplicate_detection_drops_a_second_send_but_no_retry(probe, emulator):
    url = connection_string(emulator)
    probe.open(url).send("unique", body := envelope(), body)
    probe("work", url=url, queue="unique", fail_below=2, deliveries=2)
    assert [probe.next_job()["attempts"] for _ in range(2)] == [0, 1]
    with closing(Peer(emulator.address("amqp"), user=KEY_NAME, password=KEY)) as peer:
        last = peer.receiver("sb://koine/unique").take()
    assert json.loads(last.body)["attempts"] == 2
    assert last.id.rpartition("~again-")[0] == json.loads(body)["meta"]["id"]


@pytest.mark.parametrize("transport", ["artemis", "sb"])
def test_jobs_pass_to_and_from_the_python_sdk(probe, shared_broker, monkeypatch, transport):
    monkeypatch.setenv("AZURE_SERVICEBUS_CONNECTION_STRING", connection_string(shared_broker))
    url, seen = door_url(shared_broker, transport), []
    app = BabelQueue(url, queue=f"to-python-{transport}")
    app.register(URN, lambda data, meta: seen.append((data, meta["id"])))
    with closing(app.transport):
        ours = probe.producer(url, queue=app.queue)({"from": "C++ ☕"})
        assert app.consume(max_messages=1) == 1
        theirs = app.publish(URN, {"from": "Python ☕"}, queue=f"from-python-{transport}")
    assert seen == [({"from": "C++ ☕"}, ours)]
    probe("work", url=url, queue=f"from-python-{transport}", urns=[URN], deliveries=1)
    job = probe.next_job()
    assert (job["data"], job["meta"]["id"]) == ({"from": "Python ☕"}, theirs)
