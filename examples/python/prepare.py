"""Makes what a broker must have before the first job. Usage: prepare.py URL QUEUE"""

import sys
from contextlib import closing
from urllib.parse import urlsplit

from connecting import pulsar_client, sqs_client

url, queue = sys.argv[1:]
parts = urlsplit(url)

if parts.scheme == "sqs":
    with closing(sqs_client(url)) as client:
        client.create_queue(QueueName=queue)
    print(f"[python] the queue {queue} is there")
elif parts.scheme == "kafka":
    from confluent_kafka.admin import AdminClient
    from confluent_kafka.cimpl import NewTopic

    admin = AdminClient({"bootstrap.servers": parts.netloc})
    if queue not in admin.list_topics(timeout=15).topics:
        admin.create_topics([NewTopic(queue, num_partitions=1)])[queue].result()
    print(f"[python] the topic {queue} is there")
elif parts.scheme == "pulsar":
    import pulsar  # type: ignore[import-untyped]

    # A subscription gets only what is published after it was made, and outlasts its consumers.
    with closing(pulsar_client(url)) as client:
        client.subscribe(queue, "babelqueue", pulsar.ConsumerType.Shared).close()
    print(f"[python] the subscription to {queue} is there")
