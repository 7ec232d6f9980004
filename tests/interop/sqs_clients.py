"""Three SQS clients behind one way of calling them: `client.SendMessage(QueueUrl=..., ...)`."""

import base64
import json
import os
import subprocess
import sys
import uuid
from functools import cache, partial
from pathlib import Path

import boto3
import botocore
from botocore.config import Config
from botocore.exceptions import ClientError

from broker import PATIENCE_SECONDS

HERE = Path(__file__).parent
REGION = "eu-central-1"
DUMMY_KEY = ("dummy-key", "dummy-secret")

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


class SqsError(Exception):
    def __init__(self, code, status, message):
        super().__init__(f"{code}: {message}")
        self.code = code
        self.status = status


def endpoint_of(broker):
    return "http://{}:{}".format(*broker.address("sqs"))


@cache
def _session():
    return boto3.Session()


def boto3_client(endpoint, key=DUMMY_KEY, **options):
    """It leaves all checking to the server, and tries nothing twice."""
    config = Config(
        retries={"total_max_attempts": 1}, parameter_validation=False, read_timeout=PATIENCE_SECONDS
    )
    return _session().client(
        "sqs",
        REGION,
        endpoint_url=endpoint,
        aws_access_key_id=key[0],
        aws_secret_access_key=key[1],
        config=config,
        **options,
    )


class Client:
    def __init__(self, endpoint, key=DUMMY_KEY):
        self.endpoint = endpoint
        self.key = key

    def call(self, action, **parameters):
        raise NotImplementedError

    def __getattr__(self, action):
        if not action[0].isupper():
            raise AttributeError(action)
        return partial(self.call, action)

    def queue(self, name=None, *, fifo=False, **attributes):
        """Creates one, by default under a name of its own."""
        name = name or uuid.uuid4().hex + (".fifo" if fifo else "")
        attributes = {key: str(value) for key, value in attributes.items()}
        attributes |= {"FifoQueue": "true"} if fifo else {}
        more = {"Attributes": attributes} if attributes else {}
        return Queue(self, self.CreateQueue(QueueName=name, **more)["QueueUrl"])

    def find(self, name):
        return Queue(self, self.GetQueueUrl(QueueName=name)["QueueUrl"])


class Queue:
    """Calls actions with its own URL."""

    def __init__(self, client, url):
        self.client = client
        self.url = url
        self.name = url.rsplit("/", 1)[1]

    def __getattr__(self, action):
        return partial(getattr(self.client, action), QueueUrl=self.url)

    def send(self, body, **more):
        return self.SendMessage(MessageBody=body, **more)

    def receive(self, count=10, **more):
        more = {"AttributeNames": ["All"], "MessageAttributeNames": ["All"]} | more
        return self.ReceiveMessage(MaxNumberOfMessages=count, **more).get("Messages", [])

    def take(self, **more):
        """Waits for one message."""
        (message,) = self.receive(1, WaitTimeSeconds=20, **more)
        return message

    def bodies(self, count=10, **more):
        return [message["Body"] for message in self.receive(count, **more)]

    def delete(self, message):
        self.DeleteMessage(ReceiptHandle=message["ReceiptHandle"])

    def hide(self, message, seconds):
        self.ChangeMessageVisibility(
            ReceiptHandle=message["ReceiptHandle"], VisibilityTimeout=seconds
        )

    def attributes(self):
        return self.GetQueueAttributes(AttributeNames=["All"])["Attributes"]

    def counts(self):
        """Of the messages that are ready, in flight and delayed."""
        found = self.attributes()
        endings = ("", "NotVisible", "Delayed")
        return tuple(int(found[f"ApproximateNumberOfMessages{ending}"]) for ending in endings)

    @property
    def arn(self):
        return self.attributes()["QueueArn"]

    def policy(self, receive_count):
        """The RedrivePolicy that makes this a dead-letter queue."""
        return json.dumps({"deadLetterTargetArn": self.arn, "maxReceiveCount": receive_count})


class Boto3(Client):
    def __init__(self, endpoint, key=DUMMY_KEY, **options):
        super().__init__(endpoint, key)
        self.sdk = boto3_client(endpoint, key, **options)

    def call(self, action, **parameters):
        try:
            result = getattr(self.sdk, botocore.xform_name(action))(**parameters)
        except ClientError as error:
            status = error.response["ResponseMetadata"]["HTTPStatusCode"]
            details = error.response["Error"]
            raise SqsError(details["Code"], status, details["Message"]) from None
        del result["ResponseMetadata"]
        return result


def to_line(value):
    return json.dumps(value, default=lambda raw: {"$bytes": base64.b64encode(raw).decode()}) + "\n"


def from_line(line):
    return json.loads(
        line, object_hook=lambda it: base64.b64decode(it["$bytes"]) if "$bytes" in it else it
    )


class Bridged(Client):
    """An SDK in a process of its own, which answers one line of JSON with another."""

    def __init__(self, process, endpoint, key=DUMMY_KEY):
        super().__init__(endpoint, key)
        self._process = process

    def call(self, action, **parameters):
        self._process.stdin.write(to_line([self.endpoint, REGION, self.key, action, parameters]))
        self._process.stdin.flush()
        answer = from_line(self._process.stdout.readline())
        if "error" in answer:
            raise SqsError(*answer["error"])
        return answer["result"]


def start_bridge(kind):
    command, environment = {
        "javascript": (["node", HERE / "sqs_bridge.js"], {}),
        "query": (
            [sys.executable, HERE / "sqs_bridge.py"],
            {"PYTHONPATH": str(Path(sys.prefix) / "query-client")},
        ),
    }[kind]
    return subprocess.Popen(
        command,
        env=os.environ | environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    )


def text(value):
    return {"DataType": "String", "StringValue": value}


def error_of(action, *arguments, **parameters):
    """The code that a call fails with, without its prefix. None if it succeeds."""
    try:
        action(*arguments, **parameters)
    except SqsError as error:
        return error.code.removeprefix("AWS.SimpleQueueService.")
    return None
