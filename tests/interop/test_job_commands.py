"""koine send, receive, work and move."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager

import pika
import pytest

from broker import KOINE, PATIENCE_SECONDS, wait_until
from sdk_brokers import TRANSPORTS, Target, door_url
from sdk_probe import URN, envelope

REMOTE = [it for it in TRANSPORTS if it != "memory"]


def koine(*arguments, stdin=b"", status=0):
    done = subprocess.run(
        [KOINE, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        timeout=PATIENCE_SECONDS,
        check=False,
    )
    assert done.returncode == status, done.stderr
    return done


@contextmanager
def running(*arguments, **options):
    with subprocess.Popen([KOINE, *map(str, arguments)], **options) as process:
        try:
            yield process
        finally:
            process.kill()


class Queue:
    def __init__(self, broker, transport="amqp"):
        self.target = Target(transport, door_url(broker, transport))
        self.name = self.target.new_queue()
        self.at = (self.target.url, "--queue", self.name)

    def send(self, *arguments, **more):
        return koine("send", *self.at, *arguments, **more)

    def receive(self, count, *arguments):
        return koine("receive", *self.at, "--count", count, *arguments).stdout.splitlines()

    def dead_letters(self, count):
        name = self.target.dead_letters_of(self.name)
        lines = koine("receive", self.target.url, "--queue", name, "--count", count).stdout
        return [json.loads(line) for line in lines.splitlines()]

    def assert_empty(self):
        self.send("the end")
        assert self.receive(1) == [b"the end"]


@pytest.fixture
def queue(shared_broker):
    return Queue(shared_broker)


@pytest.mark.parametrize("transport", REMOTE)
def test_each_transport_sends_receives_and_works(shared_broker, transport):
    queue = Queue(shared_broker, transport)
    queue.send("hello, wörld")
    ids = queue.send("--urn", URN, stdin=b'{"n": 1.10}\n{"n":2}\n').stdout.decode().split()
    plain, line = queue.receive(2)
    assert plain.decode() == "hello, wörld"
    assert b'"data":{"n":1.10}' in line
    assert json.loads(line)["meta"] | {"created_at": 0} == {
        "id": ids[0],
        "queue": queue.name,
        "lang": "cpp",
        "schema_version": 1,
        "created_at": 0,
    }
    job = json.loads(koine("work", *queue.at, "--count", 1, "--", "cat").stdout)
    assert (job["meta"]["id"], job["data"], job["attempts"]) == (ids[1], {"n": 2}, 0)
    queue.assert_empty()


@pytest.mark.parametrize(
    "text",
    [
        b'{"a":1}\n{"b":"\xc3\xa9"}\n',
        b'\xef\xbb\xbf{"a":1}\r\n\r\n  \r\n{"b":"\xc3\xa9"}',
        b'\n{"a":1}\n\xef\xbb\xbf{"b":"\xc3\xa9"}\n\n',
    ],
    ids=["clean", "windows", "joined"],
)
def test_lines_are_read_as_editors_save_them(queue, text):
    queue.send(stdin=text)
    assert queue.receive(2) == [b'{"a":1}', '{"b":"é"}'.encode()]
    queue.assert_empty()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a":1}\n'.encode("utf-16"), b"UTF-16"),
        ('{"a":1}\n'.encode("utf-16-le"), b"UTF-16"),
        (b'{\n  "a": 1\n}\n', b"line 1: it is not JSON; each line must be one whole value"),
        (b'{"a":"caf\xe9"}\n', b"line 1: it is not UTF-8"),
        (b"[1]\n", b"line 1: a job's data must be a JSON object"),
    ],
)
def test_lines_that_are_ambiguous_are_refused(queue, text, cause):
    assert cause in queue.send("--urn", URN, stdin=text, status=1).stderr
    queue.assert_empty()


def test_a_bad_line_stops_the_rest_and_says_how_far_it_got(queue):
    done = queue.send("--urn", URN, stdin=b'{"n":1}\n\n{"n":\n{"n":3}\n', status=1)
    assert b"line 3" in done.stderr
    assert b"1 message confirmed" in done.stderr
    assert json.loads(queue.receive(1)[0])["meta"]["id"] == done.stdout.decode().strip()
    queue.assert_empty()


def test_a_line_is_sent_before_the_next_is_written(queue):
    with running("send", *queue.at, stdin=subprocess.PIPE) as sender:
        sender.stdin.write(b"first\n")
        sender.stdin.flush()
        assert queue.receive(1) == [b"first"]


def test_any_body_is_printed_on_one_line_and_whole(queue, probe):
    bodies = [b'{\n "a": "x y",\n "n": 1.10\n}\n', b"two\nlines \x1b[31m", b"\xff\x00", b""]
    probe.open(queue.target.url).send(queue.name, *bodies)
    assert queue.receive(4) == [
        b'{"a":"x y","n":1.10}',
        b'{"raw":"two\\nlines \\u001b[31m"}',
        b'{"raw":"/wA=","raw_encoding":"base64"}',
        b'{"raw":""}',
    ]


def test_json_output_has_the_headers(queue):
    sent = queue.send("--urn", URN, "--trace-id", "t-1", "--header", "a=b=c", "--json", "{}")
    assert json.loads(sent.stdout)["trace_id"] == "t-1"
    line = json.loads(queue.receive(1, "--json")[0])
    assert (line["headers"]["a"], line["headers"]["type"], line["redeliveries"]) == ("b=c", URN, 0)
    assert json.loads(line["body"])["meta"]["id"] == json.loads(sent.stdout)["id"]


def test_receive_leaves_what_it_could_not_print(queue):
    queue.send("kept")
    with open("/dev/full", "w") as full, running("receive", *queue.at, stdout=full) as receiver:
        assert receiver.wait(PATIENCE_SECONDS) == 1
    assert queue.receive(1) == [b"kept"]


def test_receive_takes_no_more_than_its_count(queue):
    lines = [b"%d" % n for n in range(2000)]
    queue.send(stdin=b"\n".join(lines))
    assert queue.receive(1500) == lines[:1500]
    rest = [json.loads(line) for line in queue.receive(500, "--json")]
    assert [(it["body"].encode(), it["redeliveries"]) for it in rest] == [
        (it, 0) for it in lines[1500:]
    ]


def test_receive_ends_when_idle_or_signalled(queue):
    assert koine("receive", *queue.at, "--idle", "50ms").stdout == b""
    short = koine("receive", *queue.at, "--idle", "50ms", "--count", 2, status=1)
    assert b"only 0 of 2 messages came" in short.stderr
    queue.send("one")
    with running("receive", *queue.at, stdout=subprocess.PIPE) as receiver:
        assert receiver.stdout.readline() == b"one\n"
        receiver.send_signal(signal.SIGINT)
        assert receiver.wait(PATIENCE_SECONDS) == 0
    queue.assert_empty()


def test_a_second_signal_ends_a_receive_that_nobody_reads(queue):
    queue.send(stdin=b"x" * 200_000)
    with running("receive", *queue.at, stdout=subprocess.PIPE) as receiver:
        assert receiver.stdout.read(1) == b"x"
        wait_until(lambda: receiver.terminate() or receiver.poll() == -signal.SIGTERM)
    assert queue.receive(1) == [b"x" * 200_000]


def test_receive_keeps_its_connection_behind_a_slow_reader(shared_broker):
    queue = Queue(shared_broker, "stomp")
    queue.send(stdin=b"x" * 200_000)
    url = f"{queue.target.url}?heartbeat=1"
    with running("receive", url, *queue.at[1:], "--count", 1, stdout=subprocess.PIPE) as receiver:
        with pytest.raises(subprocess.TimeoutExpired):
            receiver.wait(4)
        assert len(receiver.stdout.read()) == 200_001
    queue.assert_empty()


def test_a_job_reaches_its_command_as_text(queue):
    urn = "urn:x:$(false); `false`"
    job_id = queue.send("--urn", urn, "--trace-id", "t\n1", '{"n":1}').stdout.decode().strip()
    show = "import json, os, sys; print(json.dumps([sys.stdin.read(), dict(os.environ)]))"
    done = koine("work", *queue.at, "--count", 1, "--data", "--", sys.executable, "-c", show)
    data, environment = json.loads(done.stdout)
    assert data == '{"n":1}\n'
    expected = {"URN": urn, "ID": job_id, "TRACE_ID": "t\\x0a1", "ATTEMPTS": "0", "REPLAY": ""}
    assert {name: environment[f"KOINE_{name}"] for name in expected} == expected


def test_the_commands_arguments_are_its_own(queue):
    queue.send("--urn", URN, "{}")
    arguments = ["[.a,.b]", "[]", "--", "--help", ""]
    done = koine("work", *queue.at, "--count", 1, "--", "printf", "<%s>", *arguments)
    assert done.stdout.decode() == "".join(f"<{it}>" for it in arguments)


def test_failures_and_other_messages_are_kept(queue):
    queue.send("--urn", URN, "{}")
    queue.send("no envelope")
    done = koine(
        "work",
        *queue.at,
        "--count",
        3,
        "--max-attempts",
        2,
        "--",
        "sh",
        "-c",
        "echo $KOINE_ATTEMPTS; exit 7",
    )
    assert done.stdout == b"0\n1\n"
    poison, failed = queue.dead_letters(2)
    assert (poison["raw"], poison["dead_letter"]["reason"]) == ("no envelope", "poison")
    assert failed["dead_letter"]["error"] == "the command exited with status 7"


def test_a_command_that_cannot_start_costs_no_attempt(queue):
    queue.send("--urn", URN, "{}")
    done = koine("work", *queue.at, "--", "./no-such-program", status=1)
    assert b"cannot run './no-such-program'" in done.stderr
    assert json.loads(queue.receive(1)[0])["attempts"] == 0


def test_slow_commands_run_side_by_side(queue, tmp_path):
    queue.send("--urn", URN, stdin=b"{}\n" * 3)
    meet = 'touch "$0/$KOINE_ID"; until [ "$(ls "$0" | wc -l)" = 3 ]; do sleep 0.01; done'
    koine("work", *queue.at, "--count", 3, "--concurrency", 3, "--", "sh", "-c", meet, tmp_path)
    queue.assert_empty()


@pytest.mark.parametrize("finishes", [True, False])
def test_one_signal_lets_a_command_finish_and_a_second_gives_its_job_back(
    queue, tmp_path, finishes
):
    first, second = queue.send("--urn", URN, stdin=b"{}\n{}\n").stdout.decode().split()
    hold = 'touch "$0/started"; until [ -e "$0/go" ]; do sleep 0.01; done'
    with running(
        "work", *queue.at, "--", "sh", "-c", hold, tmp_path, stderr=subprocess.PIPE
    ) as worker:
        wait_until((tmp_path / "started").exists)
        worker.send_signal(signal.SIGTERM)
        assert b"stopping" in worker.stderr.readline()
        if finishes:
            (tmp_path / "go").touch()
        else:
            worker.send_signal(signal.SIGINT)
        assert worker.wait(PATIENCE_SECONDS) == 0
    left = [json.loads(line) for line in queue.receive(1 if finishes else 2)]
    assert {(it["meta"]["id"], it["attempts"]) for it in left} == {
        (it, 0) for it in ([second] if finishes else [first, second])
    }
    queue.assert_empty()


@pytest.mark.parametrize(
    ("source", "sink"), list(zip(REMOTE, REMOTE[2:] + REMOTE[:2], strict=True))
)
def test_move_drains_one_queue_into_another(shared_broker, probe, source, sink):
    old, new = Queue(shared_broker, source), Queue(shared_broker, sink)
    bodies = [b"plain", b"\xff\x00 bytes", *(envelope({"n": n}) for n in range(600))]
    probe.open(old.target.url).send(old.name, *bodies)
    done = koine(
        "move", *old.at, new.target.url, "--to-queue", new.name, "--idle", "500ms", "--json"
    )
    assert json.loads(done.stdout) == {"moved": len(bodies)}
    lines = new.receive(len(bodies))
    assert lines == [b"plain", b'{"raw":"/wAgYnl0ZXM=","raw_encoding":"base64"}', *bodies[2:]]
    old.assert_empty()


def test_move_gives_a_job_the_new_binding_and_keeps_its_headers(shared_broker, probe):
    old, new = Queue(shared_broker, "kafka"), Queue(shared_broker, "amqp")
    old.send("--urn", URN, "--header", "tenant=acme", "--key", "k1", "{}")
    koine("move", *old.at, new.target.url, "--to-queue", new.name, "--count", 1)
    line = json.loads(new.receive(1, "--json")[0])
    headers = line["headers"]
    assert headers.items() >= {"type": URN, "x-attempts": "0", "tenant": "acme"}.items()
    assert line["key"] == "k1"
    assert "bq-job" not in headers


def test_an_applications_id_is_not_taken_for_a_key(broker, confirmed):
    old, new = Queue(broker, "amqp"), Queue(broker, "artemis")
    confirmed.queue_declare(old.name, durable=True)
    confirmed.basic_publish("", old.name, b"x", pika.BasicProperties(app_id="billing"))
    koine("move", *old.at, new.target.url, "--to-queue", new.name, "--count", 1)
    line = json.loads(new.receive(1, "--json")[0])
    assert (line["key"], line["headers"]["app-id"]) == (None, "billing")


def test_move_loses_nothing_when_either_broker_or_itself_is_killed(start_broker):
    source, sink = start_broker(), start_broker()
    source.keep_ports()
    sink.keep_ports()
    old, new = Queue(source, "amqp"), Queue(sink, "artemis")
    command = ("move", *old.at, new.target.url, "--to-queue", new.name, "--idle", 0)
    sent, arrived = set(), set()

    def send_more():
        lines = [b"%d" % n for n in range(len(sent), len(sent) + 20_000)]
        sent.update(lines)
        old.send(stdin=b"\n".join(lines))
        arrived.update(new.receive(1000))

    with running(*command):
        for broker in (sink, source):
            send_more()
            broker.kill()
            broker.start()
        send_more()
    with running(*command):
        wait_until(
            lambda: (
                arrived.update(koine("receive", *new.at, "--idle", "200ms").stdout.split())
                or arrived == sent
            )
        )


def test_move_leaves_the_source_whole_if_the_target_refuses(shared_broker, queue):
    queue.send(stdin=b"one\ntwo\n")
    done = koine(
        "move", *queue.at, door_url(shared_broker, "sqs"), "--to-queue", "absent", status=1
    )
    assert b"absent" in done.stderr
    assert queue.receive(2) == [b"one", b"two"]


def test_a_move_that_is_stuck_on_a_message_sends_nothing_twice_when_tried_again(
    shared_broker, queue
):
    new = Queue(shared_broker, "sqs")
    queue.send(stdin=b"small\n" * 10 + b"x" * 1_200_000 + b"\nlast\n")
    command = ("move", *queue.at, new.target.url, "--to-queue", new.name)
    assert b"10 messages moved" in koine(*command, status=1).stderr
    assert len(koine("receive", *new.at, "--idle", 1).stdout.split()) >= 10
    assert b"0 messages moved" in koine(*command, status=1).stderr
    new.assert_empty()
    assert [len(it) for it in queue.receive(2)] == [1_200_000, 4]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("send localhost:5672 --queue q x", "starts with a scheme"),
        ("send nats://127.0.0.1:1 --queue q x", "no transport for 'nats'"),
        ("send amqp://ann:se/cret@127.0.0.1:1 --queue q x", "write / as %2F"),
        ("send memory:// --queue q x", "would lose"),
        ("send amqp://127.0.0.1:1 x", "--queue is required"),
        ("send amqp://127.0.0.1:1 --queue q --delay soon x", "--delay"),
        ("receive amqp://127.0.0.1:1 --queue q --count 0", "--count"),
        ("work amqp://127.0.0.1:1 --queue q", "command is required"),
        ("move amqp://127.0.0.1:1 amqp://127.0.0.1:1 --queue q", "into itself"),
    ],
)
def test_wrong_usage_is_named(arguments, cause):
    errors = koine(*arguments.split(), status=2).stderr.decode()
    assert cause in errors
    assert "cret" not in errors
