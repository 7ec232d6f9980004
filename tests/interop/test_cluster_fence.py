"""An append that reaches the database after its host has been taken over."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from broker import KOINE, wait_until
from cluster import is_ready
from fault_rig import fault_rig
from history import Breach, check
from holding_proxy import HoldingProxy
from recorded_clients import FAILURES, Amqp

FENCE = b"AND epoch = $1::bigint AND head = $2::bigint"
NO_FENCE = b"AND 0 * $1::bigint = 0 * $2::bigint"
QUEUE = "amqp-kept"


def findings_after_a_late_append(directory, program):
    with fault_rig(directory, program) as rig, ThreadPoolExecutor(1) as pool:
        owner = rig.cluster.owner()
        with closing(Amqp(owner, "/", rig.history)) as client:
            client.publish(QUEUE, b"in time")
            with rig.cut_off(owner, HoldingProxy.deliver) as is_held:
                late = pool.submit(client.publish, QUEUE, b"too late")
                wait_until(lambda: is_held(b"too late"), "the append to be held")
                assert isinstance(late.exception(), FAILURES)
                rig.await_successor("/", owner)

        # What is served from now on can only have come from the database.
        for broker in rig.cluster.brokers:
            broker.kill()
        owner.start()

        def is_served():
            return is_ready(owner, vhost="/")

        wait_until(lambda: is_served() or "the log is missing" in owner.log, "the replay")
        print(rig.cluster.logs())
        if is_served():
            with closing(Amqp(owner, "/", rig.history)) as client:
                wait_until(lambda: client.consume(QUEUE) or not rig.history.owed())
        return check(rig.history.events)


def test_it_is_fenced(tmp_path):
    assert findings_after_a_late_append(tmp_path, KOINE) == []


def test_without_the_fence_the_checker_fails(tmp_path):
    original = KOINE.read_bytes()
    assert FENCE in original
    unfenced = tmp_path / "koine"
    unfenced.write_bytes(original.replace(FENCE, NO_FENCE.ljust(len(FENCE))))
    unfenced.chmod(0o700)
    assert Breach.LOST in {it.breach for it in findings_after_a_late_append(tmp_path, unfenced)}
