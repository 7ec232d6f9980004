"""BabelQueue's scenarios 7 and 8 on AMQP 1.0: another schema version, and poison."""

import uuid
from contextlib import closing

import pytest
from proton import symbol

from amqp10_proton import Peer
from sdk_brokers import door_url
from sdk_probe import URN, envelope
from sdk_scenario_legs import MODES, POISON, SDKS, check_poison_record, poison_record, run_worker

pytestmark = pytest.mark.parametrize("lang", SDKS)


class Queue:
    """A new one, which Proton fills and inspects."""

    def __init__(self, broker, peer):
        self.name = f"q{uuid.uuid4().hex}"
        self.url = door_url(broker, "artemis")
        self.peer = peer

    def send(self, body, **fields):
        self.peer.sender(self.name, capabilities=["queue"]).send(body, **fields)

    def dead_letters(self):
        """The work queue and the broker's own dead-letter queue must be empty."""
        assert self._drain(self.name) == []
        assert self._drain("DLQ") == []
        return self._drain(f"{self.name}.dlq")

    def _drain(self, address):
        with closing(self.peer.receiver(address, capabilities=["queue"])) as receiver:
            return [it.encode() if isinstance(it, str) else it for it in receiver.bodies()]


@pytest.fixture
def queue(shared_broker):
    with closing(Peer(shared_broker.address("amqp"))) as peer:
        yield Queue(shared_broker, peer)


@pytest.mark.parametrize("mode", MODES)
def test_7_another_version_never_reaches_a_handler(queue, lang, mode):
    body = envelope({"order_id": 7}, queue=queue.name)
    annotations = {symbol("x-opt-jms-type"): URN}
    queue.send(body.decode(), properties={"bq_schema_version": "2"}, annotations=annotations)

    assert run_worker(lang, queue.url, queue.name, 1, **MODES[mode]) == []

    assert queue.dead_letters() == ([body] if mode == "on" else [])


def test_8_poison_without_an_identity_is_spliced(queue, lang):
    queue.send(POISON["noidentity"].decode())

    assert run_worker(lang, queue.url, queue.name, 1, **MODES["on"]) == []

    (record,) = queue.dead_letters()
    check_poison_record(record, "noidentity", queue.name, lang)


def test_8_binary_poison_is_wrapped(queue, lang):
    queue.send(POISON["binary"], inferred=True)

    assert run_worker(lang, queue.url, queue.name, 1, **MODES["on"]) == []

    (record,) = queue.dead_letters()
    if lang == "cpp":
        check_poison_record(record, "binary", queue.name, lang)
    else:
        # Proton gives a Data section as a memoryview, and the Python SDK keeps only its `str`.
        assert poison_record(record, queue.name, lang)["raw"].startswith("<memory at ")


# With dead letters off, both SDKs try it `max_attempts` times first.
@pytest.mark.parametrize(("mode", "deliveries"), [("off", 3), ("delete", 1)])
def test_8_poison_that_is_not_kept_leaves_nothing(queue, lang, mode, deliveries):
    queue.send(POISON["noidentity"].decode())

    assert run_worker(lang, queue.url, queue.name, deliveries, **MODES[mode]) == []

    assert queue.dead_letters() == []
