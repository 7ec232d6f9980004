"""Artemis's dialect, with Proton and rhea. With ARTEMIS_PORT set they run on the Artemis there."""

import os
import time
import uuid
from contextlib import ExitStack, closing

import pytest
from proton import Delivery, Link, Terminus, int32, symbol

from amqp10_proton import NO_LOCAL, SELECTOR, Peer, RefusedError, Transaction
from broker import HOST, Broker
from node_scenarios import run_node, scenarios_of

ARTEMIS_PORT = os.environ.get("ARTEMIS_PORT")
QUEUE = {"capabilities": ["queue"]}
TOPIC = {"capabilities": ["topic"]}


def artemis_differs(reason):
    """docs/amqp10.md lists each."""
    return pytest.mark.xfail(ARTEMIS_PORT is not None, reason=reason)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    if ARTEMIS_PORT:
        yield HOST, int(ARTEMIS_PORT)
        return
    with closing(Broker(tmp_path_factory.mktemp("artemis"))) as broker:
        broker.start()
        yield broker.address("amqp")


@pytest.fixture
def connect(address):
    with ExitStack() as cleanup:
        yield lambda **options: cleanup.enter_context(closing(Peer(address, **options)))


@pytest.fixture
def peer(connect):
    return connect()


@pytest.fixture
def name():
    return f"q-{uuid.uuid4()}"


@pytest.fixture
def sender(peer, name):
    return peer.sender(name, **QUEUE)


@pytest.fixture
def receiver(peer, name):
    return peer.receiver(name, **QUEUE)


def dead_letter_of(peer, name):
    filters = {SELECTOR: f"origin = '{name}'"}
    return peer.receiver("DLQ", filters=filters, **QUEUE).take()


@pytest.mark.parametrize("scenario", scenarios_of("rhea_scenarios.js"))
def test_with_rhea(request, address, scenario):
    if scenario == "a_second_settler_is_answered":
        request.applymarker(artemis_differs("a receiver always settles first there"))
    run_node("rhea_scenarios.js", scenario, *address)


def test_a_queue_keeps_messages_in_order(sender, receiver):
    sent = ["text", b"bytes", {"a": [1, 2]}, None, "x" * 500_000]
    sender.send_all(sent)
    assert receiver.bodies(len(sent)) == sent


@artemis_differs("a plain address is multicast there")
def test_a_plain_address_is_a_queue(peer, name):
    peer.sender(name).send("kept")
    assert peer.receiver(name).bodies() == ["kept"]


def test_consumers_share_a_queue(peer, name, sender):
    receivers = [peer.receiver(name, **QUEUE) for _ in range(2)]
    for receiver in receivers:
        receiver.link.flow(2)
    sender.send_all(range(4))
    shares = [[receiver.take().body for _ in range(2)] for receiver in receivers]
    assert sorted(shares[0] + shares[1]) == [0, 1, 2, 3]


def test_a_higher_priority_is_served_first(peer, name, sender):
    low = peer.receiver(name, **QUEUE)
    high = peer.receiver(name, properties={symbol("priority"): int32(5)}, **QUEUE)
    low.link.flow(10)
    high.link.flow(2)
    peer.sender(name, **QUEUE).send_all(range(3))
    assert [high.take().body, high.take().body, low.take().body] == [0, 1, 2]


def test_presettled_messages_need_no_answer(peer, name, sender):
    sender.send("once")
    receiver = peer.receiver(name, snd_settle_mode=Link.SND_SETTLED, **QUEUE)
    assert receiver.take().delivery.settled
    receiver.close()
    assert peer.receiver(name, **QUEUE).bodies() == []


def test_only_a_failure_counts(sender, receiver):
    sender.send("job")
    counts = []
    for outcome, failed in [(Delivery.RELEASED, False), *[(Delivery.MODIFIED, True)] * 2]:
        counts.append((message := receiver.take()).delivery_count)
        receiver.settle(message, outcome, failed=failed)
    assert [*counts, receiver.take().delivery_count] == [0, 0, 1, 2]


def test_a_closed_link_gives_back_what_it_held(peer, name, sender, receiver):
    sender.send_all("ab")
    receiver.link.flow(2)
    assert [receiver.take().body for _ in range(2)] == ["a", "b"]
    receiver.close()
    again = peer.receiver(name, **QUEUE)
    assert [(it.body, it.delivery_count) for it in (again.take(), again.take())] == [
        ("a", 0),
        ("b", 0),
    ]


def test_an_undeliverable_message_goes_to_another_consumer(peer, name, sender, receiver):
    sender.send_all(["not here", "fine"])
    receiver.fail(receiver.take(), undeliverable=True)
    assert receiver.bodies(1) == ["fine"]
    assert peer.receiver(name, **QUEUE).bodies(1) == ["not here"]


def test_the_tenth_failure_sends_a_message_to_dlq(peer, name, sender, receiver):
    sender.send("poison", properties={"origin": name})
    for count in range(10):
        message = receiver.take()
        assert message.delivery_count == count
        receiver.fail(message)
    dead = dead_letter_of(peer, name)
    assert (dead.body, dead.annotations["x-opt-ORIG-ADDRESS"]) == ("poison", name)
    assert receiver.bodies() == []


def test_a_rejected_message_goes_to_dlq(peer, name, sender, receiver):
    sender.send("bad", properties={"origin": name})
    receiver.settle(receiver.take(), Delivery.REJECTED)
    assert dead_letter_of(peer, name).body == "bad"


def test_a_topic_gives_each_subscriber_what_comes_while_it_is_there(peer, name):
    sender = peer.sender(name, **TOPIC)
    sender.send("unheard")
    subscribers = [peer.receiver(name, **TOPIC) for _ in range(2)]
    sender.send("heard")
    assert [subscriber.bodies(1) for subscriber in subscribers] == [["heard"]] * 2


@artemis_differs("one name can be a queue and a topic there")
def test_a_queue_is_not_a_topic(peer, name, sender):
    with pytest.raises(RefusedError, match="is a queue, not a topic"):
        peer.receiver(name, **TOPIC)


def test_a_durable_subscription_lasts_until_its_link_is_closed(connect, peer, name):
    def subscribe():
        return connect(container_id=name).receiver(name, "sub", durable=True, **TOPIC)

    sender = peer.sender(name, **TOPIC)
    (first := subscribe()).detach()
    first.peer.close()
    sender.send("while away")
    second = subscribe()
    assert second.bodies(1) == ["while away"]
    second.close()
    second.peer.close()
    sender.send("after the end")
    assert subscribe().bodies() == []


def test_another_selector_starts_a_durable_subscription_afresh(connect, peer, name):
    def subscribe(selector):
        filters = {SELECTOR: selector}
        return connect(container_id=name).receiver(
            name, "sub", durable=True, filters=filters, **TOPIC
        )

    sender = peer.sender(name, **TOPIC)
    (first := subscribe("n > 0")).detach()
    first.peer.close()
    sender.send("old", properties={"n": 5})
    second = subscribe("n > 1")
    for number in (1, 2):
        sender.send(number, properties={"n": number})
    assert second.bodies(1) == [2]


@pytest.mark.parametrize("durable", [False, True])
def test_a_shared_subscription_divides_its_messages(connect, peer, name, durable):
    terms = {"capabilities": ["topic", "shared", "global"], "durable": durable}
    members = [connect().receiver(name, f"{name}|{at}", **terms) for at in range(2)]
    other = peer.receiver(name, **TOPIC)
    peer.sender(name, **TOPIC).send_all("ab")
    assert sorted(member.take().body for member in members) == ["a", "b"]
    assert other.bodies(2) == ["a", "b"]


def test_a_full_name_is_one_subscription_of_a_topic(peer, name):
    sender = peer.sender(name, **TOPIC)
    members = [peer.receiver(f"{name}::{name}-audit", **TOPIC) for _ in range(2)]
    sender.send_all("ab")
    assert sorted(member.take().body for member in members) == ["a", "b"]


def test_no_local_leaves_out_a_connections_own(connect, peer, name):
    subscriber = peer.receiver(name, filters={NO_LOCAL: "NoLocalFilter{}"}, **TOPIC)
    peer.sender(name, **TOPIC).send("own")
    connect().sender(name, **TOPIC).send("other")
    assert subscriber.bodies(1) == ["other"]


@artemis_differs("a temporary queue that has gone can be sent to there")
def test_a_temporary_queue_takes_replies_and_goes_with_its_link(connect, peer):
    temporary = {"capabilities": ["temporary-queue"]}
    replies = peer.receiver(None, dynamic=True, **temporary)
    address = replies.terminus.address
    connect().sender(address, **temporary).send("reply")
    assert replies.bodies(1) == ["reply"]
    replies.close()
    with pytest.raises(RefusedError, match="amqp:not-found"):
        connect().sender(address, **temporary)


def test_a_selector_leaves_the_rest_in_the_queue(peer, name, sender):
    sender.send("small", properties={"size": 1}, subject="order")
    sender.send("large", properties={"size": 9}, subject="order", correlation_id="c")
    selector = "size BETWEEN 5 AND 10 AND JMSCorrelationID = 'c'"
    choosy = peer.receiver(name, filters={SELECTOR: selector}, **QUEUE)
    assert selector.encode() in choosy.terminus.filter.encode()
    assert choosy.bodies(1) == ["large"]
    assert peer.receiver(name, **QUEUE).bodies(1) == ["small"]


def test_an_invalid_selector_is_refused(peer, name, sender):
    with pytest.raises(RefusedError, match="amqp:invalid-field"):
        peer.receiver(name, filters={SELECTOR: "size >"}, **QUEUE)


def test_browsing_takes_nothing(peer, name, sender):
    for number in range(3):
        sender.send(number, properties={"n": number})
    browser = peer.receiver(name, browse=True, filters={SELECTOR: "n <> 1"}, **QUEUE)
    assert browser.terminus.distribution_mode == Terminus.DIST_MODE_COPY
    assert browser.bodies(2) == [0, 2]
    assert peer.receiver(name, **QUEUE).bodies(3) == [0, 1, 2]


@pytest.mark.parametrize("annotation", ["x-opt-delivery-time", "x-opt-delivery-delay"])
def test_a_scheduled_message_is_never_early(sender, receiver, annotation):
    start = int(time.time() * 1000)
    due = 500 + (start if annotation.endswith("time") else 0)
    sender.send("later", annotations={symbol(annotation): due})
    sender.send("now")
    assert [receiver.take().body for _ in range(2)] == ["now", "later"]
    assert time.time() * 1000 >= start + 500


def test_an_expired_message_is_not_delivered(sender, receiver):
    sender.send("stale", expiry_time=time.time() - 60)
    sender.send("fresh", ttl=600)
    assert receiver.bodies(1) == ["fresh"]


def test_a_group_stays_with_one_consumer(peer, name, sender):
    receivers = [peer.receiver(name, **QUEUE) for _ in range(2)]
    for receiver in receivers:
        receiver.link.flow(3)
    peer.flush()
    for group in "abbaab":
        sender.send(group, group_id=group)
    assert sorted("".join(it.take().body for _ in range(3)) for it in receivers) == ["aaa", "bbb"]


@artemis_differs("a group whose consumer has no credit holds up the queue there")
def test_a_group_waits_alone_until_its_consumer_leaves(peer, name, sender):
    first, second = (peer.receiver(name, **QUEUE) for _ in range(2))
    for body in ("a1", "a2", "b1", "a3"):
        sender.send(body, group_id=body[0])
    first.settle(message := first.take())
    assert (message.body, second.bodies(1)) == ("a1", ["b1"])
    first.close()
    assert second.bodies(2) == ["a2", "a3"]


def test_a_duplicate_id_is_stored_once(sender, receiver):
    for body, identity in [("first", "one"), ("again", "one"), ("second", "two")]:
        sender.send(body, properties={"_AMQ_DUPL_ID": identity})
    assert receiver.bodies(2) == ["first", "second"]


def test_a_link_with_no_address_relays_by_each_messages_own(peer, name, receiver):
    assert "ANONYMOUS-RELAY" in peer.conn.remote_offered_capabilities
    peer.sender(None).send("relayed", address=name)
    assert receiver.bodies(1) == ["relayed"]


@pytest.mark.parametrize("fail", [False, True])
def test_a_transaction_sends_and_settles_together_or_not_at_all(peer, name, sender, receiver, fail):
    results = peer.receiver(f"{name}-results", **QUEUE)
    sender.send("job")
    transaction = Transaction(peer)
    transaction.accept(receiver.take())
    peer.sender(f"{name}-results", **QUEUE).send("result", transaction=transaction.id)
    assert results.bodies() == []
    transaction.discharge(fail)
    if fail:
        assert (receiver.take().delivery_count, results.bodies()) == (1, [])
    else:
        assert results.bodies(1) == ["result"]
        receiver.close()
        assert peer.receiver(name, **QUEUE).bodies() == []


def test_a_closed_connection_rolls_its_transaction_back(connect, name, sender, receiver):
    sender.send("job")
    worker = connect()
    transaction = Transaction(worker)
    transaction.accept(worker.receiver(name, **QUEUE).take())
    worker.sender(name, **QUEUE).send("never", transaction=transaction.id)
    worker.close()
    assert receiver.bodies(1) == ["job"]


@artemis_differs("every queue has ten priorities there")
def test_a_plain_queue_takes_no_notice_of_priority(sender, receiver):
    sender.send("low", priority=1)
    sender.send("high", priority=9)
    assert receiver.bodies(2) == ["low", "high"]
