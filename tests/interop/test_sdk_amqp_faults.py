"""The SDK's AMQP 0-9-1 transport on a broker that has stopped answering, or is full."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from broker import wait_until
from sdk_brokers import door_url, with_options
from sdk_probe import SdkError
from test_disk_faults import blocked, broker  # noqa: F401

# ruff: noqa: F811

# No smaller than the message that did not fit.
LARGE = bytes(2**20)


def test_a_silent_broker_is_noticed(broker, probe):
    transport = probe.open(with_options(door_url(broker, "amqp"), heartbeat=1))
    assert transport.poll("orders", 0) is None
    with broker.paused(), pytest.raises(SdkError, match="missed two heartbeats") as failure:
        transport.poll("orders", 20_000)
    assert failure.value.kind == "lost"


@pytest.mark.usefixtures("blocked")
def test_a_blocked_publish_waits_for_room_until_its_timeout(broker, faults, start_probe):
    url, hasty, patient = door_url(broker, "amqp"), start_probe(), start_probe()
    with pytest.raises(SdkError, match="takes no messages: low on disk") as failure:
        hasty.open(with_options(url, timeout=1)).send("orders", LARGE)
    assert failure.value.kind == "lost"
    with ThreadPoolExecutor() as pool:
        sending = pool.submit(patient.open(url).send, "orders", LARGE)
        wait_until(lambda: any("low on disk" in warning for warning in patient.warnings))
        assert not sending.done()
        (faults / "full").unlink()
        sending.result()
