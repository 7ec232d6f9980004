"""BabelQueue's published Python SDK, unchanged, on Koine's doors."""

from contextlib import contextmanager

from babelqueue import BabelQueue
from babelqueue.asb_transport import AsbTransport
from babelqueue.sqs_transport import SqsTransport

from sdk_brokers import Target, door_url

BROKERS = ["redis", "amqp", "sqs", "sb", "pulsar", "kafka", "artemis"]


@contextmanager
def python_sdk(broker, door, **options):
    url = door_url(broker, door)
    if door == "sqs":
        # Its URL has no place for a key.
        options["transport"] = SqsTransport(client=Target(door, url).boto3())
    elif door == "sb":
        key = "SharedAccessKeyName=test;SharedAccessKey=test;UseDevelopmentEmulator=true"
        options["transport"] = AsbTransport(connection_string=f"Endpoint={url};{key}")
    app = BabelQueue(url, **options)
    try:
        yield app
    finally:
        app.transport.close()
