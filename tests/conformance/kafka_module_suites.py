"""The integration tests that franz-go and kafka-go ship in their modules."""

from broker import Broker
from go_module_tests import GoModuleTests
from suite import Suite, Tally

FRANZ_GO = GoModuleTests(
    "github.com/twmb/franz-go",
    "v1.22.3",
    "./pkg/kgo",
    needs_broker=r"newTestClient|tmpTopic|adm\(\)|testClientOpts|(scram|oauth)Seeds",
    left_out={
        "transactions": ("TestTxnEtl",),
        "it skips itself where Produce v2 is advertised, as on Kafka": (
            "TestIssueProduceBrokerTooOldFailsRecords",
        ),
        "KIP-848": (
            "Test848RegexBrokerResolves",
            "TestGroupETL/range/848",
            "TestGroupETL/sticky/848",
            "TestGroupSimple/848",
        ),
        "share groups": (
            "TestConsumeRegexShareSkipsInternal",
            "TestShareGroup",
            "TestShareGroupAckOnClose",
            "TestShareGroupETL",
            "TestShareGroupOffsetsAdmin",
        ),
        "SCRAM or OAUTHBEARER": ("TestOAuthAuth", "TestSCRAMAuth", "TestSCRAMAuthBadCredentials"),
    },
)
# A tenth of its default, which suits a cluster.
FRANZ_GO_SETTINGS = {"KGO_TEST_RF": "1", "KGO_TEST_RECORDS": "50000"}

KAFKA_GO = GoModuleTests(
    "github.com/segmentio/kafka-go",
    "v0.4.51",
    ".",
    needs_broker=r'newLocalClient|"localhost:909\d"|127.0.0.1:909\d"\)|func Test(Dialer|Writer)\(',
    left_out={
        "transactions": (
            "TestClientAddOffsetsToTxn",
            "TestClientAddPartitionsToTxn",
            "TestClientFindCoordinator",
            "TestClientInitProducerId",
            "TestClientTxnOffsetCommit",
        ),
        "compaction": ("TestReaderReadCompactedMessage",),
        "ACLs": ("TestClientCreateACLs", "TestClientDeleteACLs", "TestClientDescribeACLs"),
        "SCRAM": ("TestAlterUserScramCredentials", "TestDescribeUserScramCredentials"),
        "quotas": ("TestClientAlterClientQuotas",),
        "moving partitions between brokers": (
            "TestClientAlterPartitionReassignments",
            "TestClientAlterPartitionReassignmentsMultiTopics",
            "TestClientElectLeaders",
            "TestClientListPartitionReassignments",
        ),
        "a second listener, with SASL": (
            "TestUnsupportedSASLMechanism",
            "TestWriter/writing_a_message_with_SASL_Plain_authentication",
        ),
        "dials another address than the broker's": (
            "TestDialerResolver",
            "TestErrorCannotConnect",
            "TestErrorCannotConnectGroupSubscription",
            "TestNetworkAddress",
            "TestWriter/running_out_of_max_attempts_should_return_an_error",
        ),
        "its helper `getOffsets` panics with any broker": (
            "TestReaderConsumerGroup/consumer_group_commits_on_close",
            "TestReaderConsumerGroup/verify_offset_committed",
            "TestReaderConsumerGroup/verify_offset_committed_when_using_interval_committer",
        ),
        "it expects two equal shares of three partitions, and fails on Kafka too": (
            "TestReaderConsumerGroup/consumer_group_rebalance",
        ),
        "its authors skip it": (
            "TestConn/nettest",
            "TestConsumerGroupWithMissingTopic",
            "TestReadTruncatedMessages",
        ),
    },
)
# Its tests name this address, and expect it back in the metadata.
KAFKA_GO_LISTENER = """
[listeners.kafka]
port = 9092
advertised = "localhost:9092"
"""
# Later releases bring the flexible encoding, which Koine does not serve.
KAFKA_GO_SETTINGS = {"KAFKA_VERSION": "2.3.0"}


def run_franz_go(broker: Broker) -> Tally:
    broker.arguments = []
    broker.start()
    seeds = "{}:{}".format(*broker.address("kafka"))
    return FRANZ_GO.run(broker.directory, {"KGO_SEEDS": seeds, **FRANZ_GO_SETTINGS})


def run_kafka_go(broker: Broker) -> Tally:
    broker.arguments = []
    broker.config = KAFKA_GO_LISTENER
    broker.ephemeral_ports = False
    broker.start()
    return KAFKA_GO.run(broker.directory, KAFKA_GO_SETTINGS)


SUITES = (
    Suite(
        "franz-go",
        f"franz-go {FRANZ_GO.version}, its integration tests",
        30,
        FRANZ_GO.install,
        run_franz_go,
        frozenset({"TestConsumeMaxDecompressBatchBytes", "TestConsumeRegex", "TestPooling"}),
    ),
    Suite(
        "kafka-go",
        f"kafka-go {KAFKA_GO.version}, its integration tests",
        115,
        KAFKA_GO.install,
        run_kafka_go,
        frozenset(
            {
                "TestConn/read_a_batch_with_no_explicit_min_or_max_bytes",
                "TestConn/test_delete_topics",
                "TestConn/test_delete_topics_with_an_invalid_topic",
            }
        ),
    ),
)
