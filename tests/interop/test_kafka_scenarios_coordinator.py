"""The group coordinator, request by request."""

import pytest

from broker import wait_until
from kafka_socket import Code, Member, only, subscription, unique

pytest_plugins = ["kafka_fixtures"]


@pytest.fixture
def topic(kafka_topic):
    return kafka_topic


@pytest.fixture
def group(kafka_group):
    return kafka_group


@pytest.fixture
def new_member(kafka, kafka_socket, group, topic):
    return lambda **fields: Member(kafka_socket(kafka.address), group, topic, **fields)


@pytest.fixture
def leader(new_member):
    return new_member().settle_alone()


def admit(leader, newcomer):
    """Takes both through the join barrier, and returns their responses."""
    newcomer.start_join()
    leader.wait_for_rebalance()
    return leader.join(), newcomer.receive_join()


def settle(leader, newcomer):
    admit(leader, newcomer)
    leader.sync({leader.id: b"first", newcomer.id: b"second"})
    assert newcomer.sync().assignment == b"second"
    return newcomer


def protocols(topic, *names):
    return [{"name": name, "metadata": subscription(topic)} for name in names]


def test_a_rebalance_goes_through_each_state(kafka, group, leader, new_member):
    def state():
        return kafka.describe_group(group).group_state

    follower = new_member()
    follower.start_join()
    leader.wait_for_rebalance()
    assert state() == "PreparingRebalance"
    assert not follower.client.has_input()

    led, followed = leader.join(), follower.receive_join()
    assert state() == "CompletingRebalance"
    assert (led.generation_id, led.leader) == (followed.generation_id, followed.leader)
    assert (led.generation_id, led.leader) == (2, leader.id)
    assert {it.member_id for it in led.members} == {leader.id, follower.id}
    assert followed.members == []

    follower.send_sync()
    assert leader.sync({leader.id: b"first", follower.id: b"second"}).assignment == b"first"
    assert follower.client.receive().assignment == b"second"
    assert state() == "Stable"

    assert [follower.leave(), leader.leave()] == [Code.NONE] * 2
    assert state() == "Empty"


def test_responses_keep_their_order_behind_a_parked_join(leader, new_member):
    follower = new_member()
    follower.start_join()
    follower.client.send("ApiVersions", 0)
    leader.wait_for_rebalance()
    assert not follower.client.has_input()
    leader.join()
    assert follower.receive_join().generation_id == 2
    assert follower.client.receive().api_keys


def test_a_member_that_the_leader_forgot_gets_an_empty_share(leader, new_member):
    admit(leader, follower := new_member())
    leader.sync({leader.id: b"all"})
    synced = follower.sync()
    assert (synced.error_code, synced.assignment) == (Code.NONE, b"")


def test_a_follower_that_joins_again_unchanged_starts_no_rebalance(leader, new_member):
    follower = settle(leader, new_member())
    assert follower.join().generation_id == 2
    assert leader.heartbeat() == Code.NONE
    assert follower.sync().assignment == b"second"


def test_a_changed_subscription_starts_a_rebalance(leader, new_member):
    follower = settle(leader, new_member())
    follower.fields["protocols"] = protocols("another", "range")
    led, _ = admit(leader, follower)
    assert {it.member_id: it.metadata for it in led.members}[follower.id] == subscription("another")


def test_a_follower_leads_once_the_leader_has_left(leader, new_member):
    follower = settle(leader, new_member())
    leader.leave()
    assert follower.heartbeat() == Code.REBALANCE_IN_PROGRESS
    joined = follower.join()
    assert (joined.generation_id, joined.leader, len(joined.members)) == (3, follower.id, 1)


def test_a_parked_sync_ends_when_the_next_rebalance_starts(leader, new_member):
    admit(leader, follower := new_member())
    follower.send_sync()
    leader.leave()
    assert follower.client.receive().error_code == Code.REBALANCE_IN_PROGRESS


def test_a_member_that_does_not_join_again_in_time_is_dropped(new_member):
    # The longest of the members' timeouts counts.
    slow = new_member(rebalance_timeout_ms=1500).settle_alone()
    joined = new_member(rebalance_timeout_ms=100).join()
    assert (joined.error_code, only(joined.members).member_id) == (Code.NONE, joined.member_id)
    assert slow.heartbeat() == Code.UNKNOWN_MEMBER_ID


def test_a_member_outlives_its_connection(kafka, leader):
    leader.client.close()
    leader.client = kafka
    assert leader.heartbeat() == Code.NONE


def test_the_protocol_is_one_that_all_members_know(topic, new_member):
    first = new_member(protocols=protocols(topic, "sticky", "range")).settle_alone()
    responses = admit(first, new_member(protocols=protocols(topic, "other", "range")))
    assert [it.protocol_name for it in responses] == ["range"] * 2


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"protocols": protocols("t", "other")}, Code.INCONSISTENT_GROUP_PROTOCOL),
        ({"protocols": []}, Code.INCONSISTENT_GROUP_PROTOCOL),
        ({"protocol_type": "connect"}, Code.INCONSISTENT_GROUP_PROTOCOL),
        ({"session_timeout_ms": 5999}, Code.INVALID_SESSION_TIMEOUT),
        ({"session_timeout_ms": 1_800_001}, Code.INVALID_SESSION_TIMEOUT),
    ],
)
def test_a_refused_join_leaves_the_group_alone(leader, new_member, fields, code):
    assert new_member(**fields).join(version=3).error_code == code
    assert leader.heartbeat() == Code.NONE


def test_a_group_needs_a_name(kafka, topic):
    assert Member(kafka, "", topic).join(version=3).error_code == Code.INVALID_GROUP_ID


def test_a_group_of_another_type_is_relayed_unread(kafka, group):
    opaque = [{"name": "p", "metadata": b"\xff"}]
    member = Member(kafka, group, protocol_type="connect", protocols=opaque)
    assert only(member.join().members).metadata == b"\xff"
    assert member.sync({member.id: b"\xfe"}).assignment == b"\xfe"


def test_an_unknown_member_is_refused_everything(topic, leader, new_member):
    stranger = new_member()
    stranger.id, stranger.generation = "stranger", leader.generation
    codes = [stranger.heartbeat(), stranger.sync().error_code, stranger.commit(topic, 1)]
    codes += [stranger.leave(), stranger.join().error_code]
    assert codes == [Code.UNKNOWN_MEMBER_ID] * 5
    assert leader.heartbeat() == Code.NONE


@pytest.mark.parametrize("generation", [1, 3])
def test_another_generation_is_refused(kafka, group, topic, leader, new_member, generation):
    settle(leader, new_member())
    leader.generation = generation
    codes = [leader.heartbeat(), leader.sync().error_code, leader.commit(topic, 1)]
    assert codes == [Code.ILLEGAL_GENERATION] * 3
    assert kafka.committed(group, topic).committed_offset == -1


def test_a_member_may_commit_before_it_joins_again_but_not_before_it_syncs(
    kafka, group, topic, leader, new_member
):
    new_member().start_join()
    leader.wait_for_rebalance()
    assert leader.commit(topic, 1) == Code.NONE
    assert leader.sync().error_code == Code.REBALANCE_IN_PROGRESS
    leader.join()
    assert leader.commit(topic, 2) == Code.REBALANCE_IN_PROGRESS
    assert kafka.committed(group, topic).committed_offset == 1


def test_a_commit_from_outside_needs_an_empty_group(kafka, group, topic, leader):
    assert kafka.commit(group, topic, 1) == Code.UNKNOWN_MEMBER_ID
    leader.leave()
    assert kafka.commit(group, topic, 1) == Code.NONE


def test_a_commit_may_go_backwards_and_past_the_end(kafka, group, topic):
    kafka.append(topic, b"a", b"b", b"c")
    for offset in (3, 1, 100, 0):
        assert kafka.commit(group, topic, offset) == Code.NONE
        assert kafka.committed(group, topic).committed_offset == offset
    assert len(kafka.read(topic)) == 3


def test_a_commit_needs_its_partition(kafka, group, topic):
    assert kafka.commit(group, topic, 1, partition=1) == Code.UNKNOWN_TOPIC_OR_PARTITION
    assert kafka.commit(group, unique("t"), 1) == Code.UNKNOWN_TOPIC_OR_PARTITION


def test_a_commits_metadata_is_limited_and_null_reads_as_empty(kafka, group, topic):
    assert kafka.commit(group, topic, 1, metadata="x" * 4096) == Code.NONE
    assert kafka.commit(group, topic, 2, metadata="x" * 4097) == Code.OFFSET_METADATA_TOO_LARGE
    assert kafka.committed(group, topic).metadata == "x" * 4096
    assert kafka.commit(group, topic, 1, metadata=None) == Code.NONE
    assert kafka.committed(group, topic).metadata == ""


def test_only_an_empty_group_is_deleted_and_its_commits_go_with_it(kafka, group, topic, leader):
    leader.commit(topic, 1)
    assert kafka.delete_group(group) == Code.NON_EMPTY_GROUP
    leader.leave()
    assert group in kafka.group_names()
    assert kafka.delete_group(group) == Code.NONE
    assert kafka.committed(group, topic).committed_offset == -1
    wait_until(lambda: group not in kafka.group_names(), "the group to go")


def test_a_static_member_is_replaced_without_a_rebalance_and_fenced(topic, leader, new_member):
    old = settle(leader, new_member(instance="pod-1"))
    new = new_member(instance="pod-1")
    assert new.join().generation_id == old.generation
    assert new.id != old.id
    assert new.sync().assignment == b"second"
    assert leader.heartbeat() == Code.NONE
    codes = [old.heartbeat(), old.sync().error_code, old.commit(topic, 1), old.join().error_code]
    assert codes == [Code.FENCED_INSTANCE_ID] * 4


def test_a_static_member_is_removed_by_its_instance_id(kafka, group, leader, new_member):
    settle(leader, new_member(instance="pod-1"))
    assert {it.group_instance_id for it in kafka.describe_group(group).members} == {None, "pod-1"}
    assert Member(kafka, group, instance="pod-1").leave() == Code.NONE
    assert leader.heartbeat() == Code.REBALANCE_IN_PROGRESS
