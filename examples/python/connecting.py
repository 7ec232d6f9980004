"""Gives BabelQueue's Python SDK the same URLs as the C++ one, which reads more from them."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from babelqueue import BabelQueue, Transport
from babelqueue.asb_transport import AsbTransport
from babelqueue.kafka_transport import KafkaTransport
from babelqueue.pulsar_transport import PulsarTransport
from babelqueue.sqs_transport import SqsTransport
from babelqueue.transport import make_transport


@contextmanager
def connect(url: str, queue: str) -> Iterator[BabelQueue]:
    # Closing is what makes Kafka's producer send what it still holds.
    with closing(open_transport(url)) as transport:
        yield BabelQueue(transport=transport, queue=queue, max_attempts=1)


def open_transport(url: str) -> Transport:
    parts = urlsplit(url)
    if url.startswith("Endpoint="):
        return AsbTransport(connection_string=url)
    if parts.scheme == "kafka":
        group = dict(parse_qsl(parts.query)).get("group", "babelqueue")
        return KafkaTransport(f"kafka://{parts.netloc}", group_id=group)
    if parts.scheme == "pulsar":
        return PulsarTransport(url, client=pulsar_client(url))
    if parts.scheme == "sqs":
        return SqsTransport(url, client=sqs_client(url))
    return make_transport(url)


def pulsar_client(url: str) -> Any:
    """One that does not log every step to standard output."""
    import pulsar  # type: ignore[import-untyped]

    return pulsar.Client(url, logger=pulsar.ConsoleLogger(pulsar.LoggerLevel.Error))


def sqs_client(url: str) -> Any:
    """For `sqs://[KEY:SECRET@]REGION[?endpoint=URL]` or `sqs://[KEY:SECRET@]HOST:PORT`."""
    import boto3  # type: ignore[import-untyped]

    parts = urlsplit(url)
    region, endpoint = parts.hostname, dict(parse_qsl(parts.query)).get("endpoint")
    if parts.port:
        region, endpoint = "us-east-1", f"http://{parts.netloc.rpartition('@')[2]}"
    return boto3.client(
        "sqs",
        region_name=region,
        endpoint_url=endpoint,
        aws_access_key_id=parts.username and unquote(parts.username),
        aws_secret_access_key=parts.password and unquote(parts.password),
    )
