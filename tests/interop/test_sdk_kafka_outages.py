"""The SDK's kafka:// transport and its re-injector while their broker is away."""

import time

from broker import wait_until
from sdk_brokers import door_url, with_options
from sdk_probe import envelope


def test_each_warns_once_of_a_lost_broker_and_goes_on(broker, start_probe):
    broker.keep_ports()
    url = with_options(door_url(broker, "kafka"), retry_tiers_ms=100)
    worker, reinjector, producer = start_probe(), start_probe(), start_probe()
    worker("work", url=with_options(url, reinject=0), queue="orders")
    reinjector("reinject", url=url, queues=["orders"])
    publish = producer.producer(url, queue="orders")
    assert publish({}, delay_ms=100) == worker.next_job()["meta"]["id"]

    broker.kill()
    wait_until(lambda: worker.warnings and reinjector.warnings, "both to notice")
    broker.start()
    job_id = publish({}, delay_ms=100)

    # The first may come again, if its commit was lost.
    wait_until(lambda: worker.next_job()["meta"]["id"] == job_id, "the second job")
    for probe in (worker, reinjector):
        assert len([it for it in probe.warnings if "could not be settled" not in it]) == 1
        assert "reconnecting" in probe.warnings[0]
    reinjector("stop_reinjecting")


def test_closing_does_not_wait_for_a_broker_that_hangs(broker, probe):
    transport = probe.open(with_options(door_url(broker, "kafka"), timeout=1))
    transport.send("orders", envelope())
    delivery = transport.receive("orders", window=2)
    with broker.paused():
        transport.acknowledge(delivery)
        start = time.monotonic()
        transport.close()
        # A session lasts ten seconds.
        assert time.monotonic() - start < 6
    assert "will come again" in probe.warnings[0]


def test_a_reinjector_that_finds_no_broker_says_so(broker, probe):
    url = with_options(door_url(broker, "kafka"), retry_tiers_ms=100, timeout=1)
    broker.stop()
    probe("reinject", url=url, queues=["orders"])
    assert "no answer from Kafka" in probe.next("reinjected")["error"]
