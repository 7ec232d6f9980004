"""BabelQueue's scenario 8 on SQS: poison."""

import json
import uuid
from contextlib import closing
from functools import partial

import pytest

from broker import wait_until
from sdk_brokers import door_url
from sdk_scenario_legs import (
    MODES,
    POISON,
    SDKS,
    check_poison_record,
    leg,
    run_worker,
    side_by_side,
    work,
)
from sqs_clients import boto3_client, endpoint_of

COUNTS = ["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"]
WORK, OURS, NATIVE = "", "-dlq", "-native"


class Queues:
    """A new work queue, the SDK's dead-letter queue, and the one of its redrive policy."""

    def __init__(self, url, sqs):
        self.name = f"q{uuid.uuid4().hex}"
        self.url = url
        self.sqs = sqs
        # As BabelQueue's scripts have it, whatever the client's region.
        arn = f"arn:aws:sqs:elasticmq:000000000000:{self.name}{NATIVE}"
        policy = json.dumps({"deadLetterTargetArn": arn, "maxReceiveCount": "3"})
        attributes = {
            OURS: {},
            NATIVE: {},
            WORK: {"VisibilityTimeout": "2", "RedrivePolicy": policy},
        }
        self.urls = {
            suffix: sqs.create_queue(QueueName=self.name + suffix, Attributes=them)["QueueUrl"]
            for suffix, them in attributes.items()
        }

    def send(self, body):
        self.sqs.send_message(QueueUrl=self.urls[WORK], MessageBody=body.decode())

    def receive(self, suffix, wait=0):
        answer = self.sqs.receive_message(QueueUrl=self.urls[suffix], WaitTimeSeconds=wait)
        return [it["Body"].encode() for it in answer.get("Messages", [])]

    def sizes(self):
        """Visible and in flight together, of those that are not empty."""
        sizes = {}
        for suffix, url in self.urls.items():
            answer = self.sqs.get_queue_attributes(QueueUrl=url, AttributeNames=COUNTS)
            sizes[suffix] = sum(int(answer["Attributes"][name]) for name in COUNTS)
        return {suffix: size for suffix, size in sizes.items() if size}


@pytest.fixture(scope="module")
def new_queues(shared_broker):
    with closing(boto3_client(endpoint_of(shared_broker))) as sqs:
        yield partial(Queues, door_url(shared_broker, "sqs"), sqs)


def left_to_sqs(new_queues, lang):
    queues = new_queues()
    queues.send(POISON["noidentity"])
    with leg(lang) as worker:
        work(worker, queues.url, queues.name, **MODES["off"])
        moved = wait_until(lambda: queues.receive(NATIVE, wait=1), "the redrive policy")
        worker("stop")
        assert worker.done() == 3
    assert worker.rest("job") == []
    assert moved == [POISON["noidentity"]]
    assert queues.sizes() == {NATIVE: 1}


@pytest.fixture(scope="module")
def redrives(new_queues):
    return side_by_side(partial(left_to_sqs, new_queues), [(lang,) for lang in SDKS])


@pytest.mark.parametrize("lang", SDKS)
def test_8_with_dead_letters_off_poison_is_left_to_the_redrive_policy(redrives, lang):
    redrives[lang,].result()


@pytest.mark.parametrize("poison", ["noidentity", "notjson"])
@pytest.mark.parametrize("lang", SDKS)
def test_8_poison_is_kept_whole(new_queues, lang, poison):
    queues = new_queues()
    queues.send(POISON[poison])

    assert run_worker(lang, queues.url, queues.name, 1, **MODES["on"]) == []

    assert queues.sizes() == {OURS: 1}
    (record,) = queues.receive(OURS)
    check_poison_record(record, poison, queues.name, lang)


@pytest.mark.parametrize("lang", SDKS)
def test_8_poison_that_is_deleted_leaves_nothing(new_queues, lang):
    queues = new_queues()
    queues.send(POISON["noidentity"])

    assert run_worker(lang, queues.url, queues.name, 1, **MODES["delete"]) == []

    assert queues.sizes() == {}
