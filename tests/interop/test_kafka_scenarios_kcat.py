"""kcat, which brings an older librdkafka than confluent-kafka does."""

import json
import re
import subprocess

import pytest

from broker import PATIENCE_SECONDS
from kafka_confluent import bootstrap
from kafka_records import CODECS, Record, now_ms, values
from kafka_socket import only

pytest_plugins = ["kafka_fixtures"]


@pytest.fixture
def topic(kafka_topic):
    return kafka_topic


@pytest.fixture
def kcat(kafka_address):
    def run(arguments, stdin=""):
        # An empty file takes the place of the user's own settings.
        command = ["kcat", "-F", "/dev/null", "-b", bootstrap(kafka_address), *arguments.split()]
        done = subprocess.run(
            command,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        return done

    return run


def test_the_cluster_is_listed(kafka, kcat):
    topic = kafka.create(partitions=3)
    listed = json.loads(kcat(f"-L -J -t {topic}").stdout)
    assert only(listed["brokers"])["name"] == bootstrap(kafka.address)
    assert sorted(it["partition"] for it in only(listed["topics"])["partitions"]) == [0, 1, 2]


def test_keys_nulls_and_headers_come_back(kcat, topic):
    kcat(f"-P -t {topic} -K : -Z -H a=1 -H a=2 -H null", "k:v\ngone:\n:keyless\n")
    found = map(json.loads, kcat(f"-C -t {topic} -c 3 -J").stdout.splitlines())
    headers = ["a", "1", "a", "2", "null", None]
    assert [(it["offset"], it["key"], it["payload"], it["headers"]) for it in found] == [
        (0, "k", "v", headers),
        (1, "gone", None, headers),
        (2, None, "keyless", headers),
    ]


@pytest.mark.parametrize("codec", CODECS)
def test_batches_are_sent_compressed(kafka, kcat, topic, codec):
    lines = [f"{number} {'again ' * 100}" for number in range(20)]
    log = kcat(f"-P -t {topic} -z {codec} -d msg", "\n".join(lines)).stderr
    # It silently sends them plain to a broker whose versions it takes for too old.
    assert set(re.findall(r"Produce MessageSet with .*, (\w+)\)", log)) == {codec}
    assert values(kafka.read(topic)) == [line.encode() for line in lines]


@pytest.mark.parametrize(("start", "expected"), [("beginning", "abc"), ("-2", "bc"), ("2", "c")])
def test_it_reads_from_an_offset(kafka, kcat, topic, start, expected):
    kafka.append(topic, b"a", b"b", b"c")
    assert kcat(f"-C -t {topic} -o {start} -c {len(expected)} -f %s").stdout == expected


def test_it_finds_a_time_and_reads_from_there_to_the_end(kafka, kcat, topic):
    now = now_ms()
    kafka.append(topic, *(Record(b"%d" % n, timestamp=now + n) for n in range(4)))
    assert kcat(f"-Q -t {topic}:0:{now + 2}").stdout == f"{topic} [0] offset 2\n"
    assert kcat(f"-C -t {topic} -o s@{now + 2} -e -f %s").stdout == "23"


def test_a_group_goes_on_from_its_commit(kafka, kcat, topic, kafka_group):
    for value in ("a", "b"):
        kafka.append(topic, value.encode())
        assert (
            kcat(f"-G {kafka_group} -X auto.offset.reset=earliest -c 1 -f %s {topic}").stdout
            == value
        )
