"""The tests that Pulsar's Go client ships in its module."""

from broker import Broker
from go_module_tests import GoModuleTests
from suite import Suite, Tally

TESTS = GoModuleTests(
    "github.com/apache/pulsar-client-go",
    "v0.21.0",
    "./pulsar",
    needs_broker=(
        r"lookupURL|[sS]erviceURL(TLS)?\b|//localhost:6650|create(HTTPLookup)?Client\(|WithTC\("
        r"|runWithClientNamespace|DLQWithProducerOptions\(|run\w*Ack\w+\("
        r"|test(SendMessagesWith|ReaderSeek)"
    ),
    left_out={
        "starts Pulsar in a container": (
            "TestReconnectConsumer",
            "TestReconnectedBrokerSendPermits",
        ),
        "its authors skip it, or build it apart": ("TestClientWithSlog", "TestMessageSingleRouter"),
        "transactions": (
            "TestTxn_AckAndSend",
            "TestTxn_AckChunkMessage",
            "TestTxn_ConnReconnect",
            "TestTxn_ConsumeAndProduce",
            "TestTxn_ImplCommitOrAbort",
            "TestTxn_NoTransactionCoordinator",
            "TestTxn_RegisterOpAndEndOp",
            "TestTxn_RegisterTopic",
            "TestTxn_TCClient",
            "TestTxn_TransactionAbort",
        ),
        "roles of its own set-up, beside anonymous clients": (
            "TestHTTPBasicAuth",
            "TestHTTPOAuth2Auth",
            "TestHTTPOAuth2AuthFailed",
            "TestHTTPSAuth",
            "TestHTTPSAuthError",
            "TestHTTPSAuthWithCertSupplier",
            "TestHTTPSBasicAuth",
            "TestHTTPSOAuth2Auth",
            "TestHTTPSTokenAuthFromFile",
            "TestHTTPTokenAuth",
            "TestHTTPTokenAuthFromFile",
            "TestHTTPTokenAuthWithSupplier",
            "TestOAuth2Auth",
            "TestServiceUrlTLSWithTLSTransportWithBasicAuth",
            "TestTLSAuth",
            "TestTLSAuthError",
            "TestTLSAuthWithCertSupplier",
            "TestTokenAuth",
            "TestTokenAuthFromFile",
            "TestTokenAuthWithClientVersion",
            "TestTokenAuthWithSupplier",
            "TestWebServiceUrlTLSWithTLSTransportWithBasicAuth",
        ),
        "parts of the admin API that Koine lacks": (
            "TestChunksEnqueueFailed",
            "TestChunkWithReconnection",
            "TestClientVersion",
            "TestConsumerGetLastMessageIDs",
            "TestConsumerMetadata",
            "TestMultiTopicGetLastMessageIDs",
            "TestPartitionConsumerGetLastMessageIDs",
            "TestProducerMetadata",
            "TestProducerReconnectWhenBacklogQuotaExceed",
            "TestProducerWithSchemaAndConsumerSchemaNotFound",
            "TestRegexTopicGetLastMessageIDs",
            "TestSendContextExpired",
            "TestSendTimeout",
            "TestTopicTermination",
            "TestUnloadTopicBeforeConsume",
            "TestZeroQueueConsumerGetLastMessageIDs",
        ),
        "a broker whose frames hold 1 MiB": ("TestChunkSize", "TestMaxMessageSize"),
        "non-persistent topics": (
            "TestNamespaceTopics",
            "TestNamespaceTopicsWebURL",
            "TestNonPersistentTopic",
        ),
    },
)
CANNOT_PASS = frozenset(
    {
        # Each member of a batch is an entry.
        "TestAckIDList/TestAckIDList_false",
        "TestConsumerBatchCumulativeAck",
        "TestFlushInProducer",
        "TestReaderOnSpecificMessageWithBatching",
        # The broker joins chunks.
        "TestMaxPendingChunkMessages",
        "TestResendChunkMessages",
        "TestResendChunkWithAckHoleMessages",
        "TestSeekChunkMessages",
        # A delayed message gets its id when it is due.
        "TestBatchDelayMessage",
        # Every namespace exists.
        "TestNamespaceTopicsNamespaceDoesNotExitWebURL",
    }
)
CERTIFICATES = TESTS.home / "integration-tests/certs"
KEYS = f'certificate = "{CERTIFICATES}/broker-cert.pem", key = "{CERTIFICATES}/broker-key.pem"'
# Its tests name these ports, and its certificate this host.
CONFIG = f"""
listeners.pulsar = {{ port = 6650, tls = {{ port = 6651, advertised = "localhost:6651", {KEYS} }} }}
listeners.pulsar_http = {{ port = 8080, tls = {{ port = 8443, {KEYS} }} }}
"""


def run(broker: Broker) -> Tally:
    broker.arguments = []
    broker.config = CONFIG
    broker.ephemeral_ports = False
    broker.start()
    return TESTS.run(broker.directory, {})


SUITE = Suite(
    "pulsar-go",
    f"pulsar-client-go {TESTS.version}, its tests",
    254,
    TESTS.install,
    run,
    CANNOT_PASS,
)
