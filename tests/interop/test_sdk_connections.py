"""Every transport logs in, speaks TLS, and finds its way back to a broker that has been killed."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from broker import wait_until
from certificates import tls_config
from sdk_brokers import DOORS, Target, door_url, with_options
from sdk_probe import SdkError, envelope

REMOTE = [it for it in DOORS if it != "memory"]


@pytest.fixture(params=REMOTE)
def transport(request):
    return request.param


def pass_one(probe, url, queue="orders"):
    opened = probe.open(url)
    opened.send(queue, body := envelope())
    assert opened.take(queue)["body"] == body
    opened.close()


def test_a_login_is_checked(start_broker, probe, transport):
    broker = start_broker("--user", "test:test", "--user", "ann:s3 cr/et@")
    queue = Target(transport, door_url(broker, transport)).new_queue()
    pass_one(probe, door_url(broker, transport, "ann:s3%20cr%2Fet%40"), queue)
    with pytest.raises(SdkError) as refusal:
        pass_one(probe, door_url(broker, transport, "ann:not-the-one"), queue)
    assert refusal.value.kind == "refused"
    assert "not-the-one" not in str(refusal.value) + str(probe.warnings)


def test_tls_trusts_only_the_given_authority(start_broker, probe, pems, transport):
    listener = DOORS[transport][0]
    broker = start_broker(config=tls_config(pems, [listener]))
    plain = door_url(broker, transport)
    queue = Target(transport, plain).new_queue()
    secure = plain.replace(f":{broker.ports[listener]}", f":{broker.ports[listener + 's']}")
    secure = secure.replace("http://", "https://")
    pass_one(probe, with_options(secure, cacert=pems / "ca.pem"), queue)
    for url in (
        with_options(secure, cacert=pems / "stranger.pem"),
        with_options(secure, tls=1),
        with_options(secure.replace("127.0.0.1", "localhost"), cacert=pems / "ca.pem"),
    ):
        with pytest.raises(SdkError, match="certificate") as refusal:
            pass_one(probe, url, queue)
        assert refusal.value.kind == "refused"


def test_a_producer_and_a_worker_outlive_the_broker(broker, start_probe, transport):
    broker.keep_ports()
    url = door_url(broker, transport)
    queue = Target(transport, url).new_queue()
    # What is lost with the connection must come back soon.
    short_lease = {"sqs": {"visibility_timeout": 2}, "redis": {"retry_after": 2}}
    worker, producer = start_probe(), start_probe()
    worker(
        "work",
        url=with_options(url, **short_lease.get(transport.partition("-")[0], {})),
        queue=queue,
    )
    publish = producer.producer(url, queue=queue)
    ids = {publish({"n": 1})}
    seen = {worker.next_job()["meta"]["id"]}

    broker.kill()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(publish, {"n": 2})
        # librdkafka reconnects by itself, and reports the loss.
        wait_until(lambda: producer.warnings, "the producer to notice")
        assert not waiting.done()
        broker.start()
        ids.add(waiting.result())
    ids.add(publish({"n": 3}))

    def has_all():
        seen.update(json.loads(it["envelope"])["meta"]["id"] for it in worker.rest("job"))
        return seen == ids

    wait_until(has_all)


def test_a_publish_that_is_not_confirmed_fails(broker, probe, transport):
    url = door_url(broker, transport)
    queue = Target(transport, url).new_queue()
    publish = probe.producer(with_options(url, timeout=1), queue=queue, reconnect_for_ms=0)
    publish({"n": 1})
    with broker.paused(), pytest.raises(SdkError):
        publish({"n": 2})


def test_a_broker_that_is_full_may_be_tried_again(start_broker, probe, transport):
    broker = start_broker(config="limits.connections = 4")
    listener = DOORS[transport][0]
    with ExitStack() as held:
        for _ in range(4):
            held.enter_context(socket.create_connection(broker.address(listener)))
        with pytest.raises(SdkError) as failure:
            pass_one(probe, with_options(door_url(broker, transport), timeout=1))
    assert failure.value.kind == "lost"


# SQS has one endpoint, and librdkafka chooses among Kafka's hosts itself.
@pytest.mark.parametrize("transport", [it for it in REMOTE if it not in {"sqs", "kafka"}])
def test_a_host_that_accepts_and_does_not_serve_is_passed_over(broker, probe, transport):
    url = door_url(broker, transport)
    queue = Target(transport, url).new_queue()
    with socket.create_server((broker.host, 0)) as mute:
        hosts = f"//{broker.host}:{mute.getsockname()[1]},"
        both = url.replace("//", hosts, 1)
        job_id = probe.producer(with_options(both, timeout=1), queue=queue)({})
    assert job_id.encode() in probe.open(url).take(queue)["body"]


@pytest.mark.parametrize("scheme", ["amqp", "artemis", "pulsar", "redis", "stomp"])
def test_hosts_that_do_not_answer_are_tried_once_each(probe, scheme):
    with ExitStack() as held:
        mutes = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(2)]
        hosts = ",".join("{}:{}".format(*it.getsockname()) for it in mutes)
        with pytest.raises(SdkError):
            probe.producer(f"{scheme}://{hosts}?tls=1&timeout=1", queue="orders")({})
        for mute in mutes:
            mute.setblocking(False)
            mute.accept()[0].close()
            with pytest.raises(BlockingIOError):
                mute.accept()
