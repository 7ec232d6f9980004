"""Each command of `koine shell`, its errors, and the ways in which input arrives."""

import json
import re
import signal
import socket
import subprocess

import pika
import pytest

from amqp_pika import Consumer
from broker import HOST, KOINE, PATIENCE_SECONDS, run_koine, wait_until
from shell import QUEUE, RECORD_START, URI, broker_option, command, integers, listed

FANOUT = "bmq://bmq.test.persistent.fanout/news"
BROADCAST = "bmq://bmq.test.mem.broadcast/news"
OPENING = f'start\nopen uri="{URI}" flags="read,write,ack"\n'


@pytest.fixture
def script(broker, tmp_path):
    """`script(text, *options)` runs a shell to the end of that input."""
    return lambda text, *options: run_koine(
        "shell", *broker_option(broker), *options, cwd=tmp_path, stdin=text
    )


def payloads(result):
    assert result.returncode == 0, result
    return [message.payload for message in listed(result.stdout.splitlines())]


@pytest.mark.parametrize("suffix", ["", " async=true"])
def test_the_patterns_of_blazingmqs_test_driver_match(start_shell, suffix):
    shell = start_shell("-d")
    at_queue = f"uri = {re.escape(URI)}.*" + r"\((-?\d+)\)"
    for line, pattern in [
        ("start" + suffix, r"session.start.*\((-?\d+)\)"),
        (command("open", uri=URI, flags="read,write,ack") + suffix, "<--.*openQueue.*" + at_queue),
        (command("configure", uri=URI) + suffix, "<--.*configureQueue.*" + at_queue),
        (command("post", uri=URI, payload=["a"]) + suffix, r"<--.*post.*\((-?\d+)\)"),
        (command("confirm", uri=URI, guid="*"), r"<--.*confirmMessage.*\((-?\d+)\)"),
        ("list", r"Unconfirmed message listing: (-?\d+) messages"),
        (command("close", uri=URI) + suffix, "<--.*closeQueue.*" + at_queue),
    ]:
        shell.send(line)
        assert re.search(pattern, shell.lines[shell.wait_for(pattern)])[1] == "0"
    shell.send("stop" + suffix)
    shell.wait_for(r"<--.*stop\(\)")
    shell.wait_for("ACK #.* type = ACK.*status = SUCCESS")
    shell.wait_for("PUSH #1: .*'a'")
    shell.wait_for("openQueueAsync" if suffix else "openQueueSync")


def test_list_at_once_after_a_post_always_shows_it(broker, script):
    rounds = [
        f'post uri={URI} payload=["{n}"]\nlist\nconfirm uri={URI} guid=*\n' for n in range(50)
    ]
    assert payloads(script(OPENING + "".join(rounds))) == [str(n) for n in range(50)]
    assert "refused" not in broker.log


def test_list_shows_a_backlog_that_comes_from_disk(broker, script):
    filling = f"batch-post uri={URI} eventsCount=30 eventSize=100 postInterval=0"
    assert script(f"start\nopen uri={URI} flags=write,ack\n{filling}").returncode == 0
    broker.restart()
    result = script(f"start\nopen uri={URI} flags=read maxUnconfirmedMessages=5000\nlist")
    assert payloads(result) == ["ABCDEFGHIJKLMNOPQRSTUVWXYZABCDEF"] * 3000


def test_a_script_of_async_commands_loses_nothing(script):
    script(f'start async=true\nopen uri={URI} flags=write async=true\npost uri={URI} payload=["a"]')
    assert payloads(script(f"start\nopen uri={URI} flags=read async=true\nlist")) == ["a"]


def test_a_pasted_file_from_windows_does_what_was_meant(script):
    lines = ["\ufeff> start", "", "# Both ways", f'>  open  uri = "{URI}"\tflags = "read, write" ']
    lines += [f'post uri="{URI}" payload=[ "a  b" ]', "list"]
    assert payloads(script("\r\n".join(lines))) == ["a  b"]


@pytest.mark.parametrize("word", ["bye", "quit", "q"])
def test_nothing_runs_after_leaving(script, word):
    result = script(f"start\n{word}\nlist\n")
    assert result.returncode == 0
    assert "DISCONNECTED" in result.stdout
    assert "listing" not in result.stdout


def test_confirm_takes_a_guid_the_oldest_the_newest_or_all(open_shell):
    shell = open_shell("read,write")
    shell.post(*"abcdefg")
    for guid, left in [(shell.list()[3].guid.lower(), "abcefg"), ("+2", "cefg"), ("-1", "cef")]:
        shell.ok("confirm", uri=URI, guid=guid)
        assert shell.payloads() == list(left)
    shell.ok("close", uri=URI)
    assert shell.list() == []

    shell.open()
    assert shell.payloads() == list("cef")
    shell.ok("confirm", uri=URI, guid="*")
    assert "No messages to confirm" in shell.run("confirm", uri=URI, guid="*")
    shell.leave()
    assert open_shell().list() == []


def test_configure_replaces_the_limits_and_the_subscriptions(open_shell):
    shell = open_shell("read,write", maxUnconfirmedMessages=0)
    for x in range(4):
        shell.post(str(x), messageProperties=integers(x=x))
    assert shell.payloads() == []

    subscriptions = [{"expression": "x > 1", "maxUnconfirmedMessages": 1}]
    shell.ok("configure", uri=URI, subscriptions=subscriptions)
    assert shell.payloads() == ["2"]

    shell.ok("configure", uri=URI)
    assert shell.payloads() == ["2", "0", "1", "3"]


def test_stop_forgets_the_queues_and_start_begins_afresh(open_shell):
    shell = open_shell("read,write")
    shell.post("a")
    assert "<-- session.stop()" in shell.run("stop")
    assert shell.list() == []
    shell.ok("start")
    shell.open()
    assert shell.payloads() == ["a"]


def test_each_app_of_a_fanout_gets_its_own_copy(open_shell):
    shell = open_shell("write", uri=FANOUT)
    foo, bar = f"{FANOUT}?id=foo", f"{FANOUT}?id=bar"
    shell.open(uri=foo)
    shell.open(uri=bar)
    shell.post("a", uri=FANOUT)
    assert [(message.uri, message.payload) for message in shell.list()] == [(foo, "a"), (bar, "a")]

    shell.ok("confirm", uri=foo, guid="*")
    shell.ok("close", uri=foo)
    shell.post("b", uri=FANOUT)
    assert shell.payloads(uri=bar) == ["a", "b"]
    assert open_shell(uri=foo).payloads() == ["b"]


def test_a_broadcast_reaches_those_who_are_there(open_shell):
    first = open_shell("read,write", uri=BROADCAST)
    first.post("early", uri=BROADCAST)
    second = open_shell(uri=BROADCAST)
    first.post("late", uri=BROADCAST)

    assert first.payloads() == ["early", "late"]
    assert second.payloads() == ["late"]
    first.ok("confirm", uri=BROADCAST, guid="*")
    assert first.list() == []


def test_a_compressed_post_arrives_whole(open_shell, channel):
    open_shell("write").post("é" * 100_000, compressionAlgorithmType="ZLIB")
    assert Consumer(channel, QUEUE).take(1)[0].body.decode() == "é" * 100_000


def test_a_message_cannot_write_to_the_terminal(open_shell, confirmed):
    shell = open_shell()
    properties = pika.BasicProperties(headers={"k\n": "\x1b]0;\u009b"})
    confirmed.basic_publish("", QUEUE, b"\x1b[2J\r\n\xff" + "é".encode(), properties)
    [message] = shell.list()
    assert message.payload == r"\x1b[2J\x0d\x0a\xffé"
    assert r'k\x0a (STRING) = "\x1b]0;\xc2\x9b"' in message.properties


def test_batch_post_generates_and_counts(open_shell):
    shell = open_shell("read,write,ack")
    pace = {"msgSize": 3, "eventSize": 2, "eventsCount": 3, "postInterval": 1, "postRate": 2}
    lines = shell.run("batch-post", uri=URI, autoIncremented="n", **pace)
    assert lines[-1] == "All messages have been posted"
    assert [message[2:] for message in shell.list()] == [
        ("ABC", f"[ n (INT64) = {n} ]") for n in range(6)
    ]


def test_a_signal_ends_an_endless_batch_cleanly(open_shell):
    shell = open_shell("write,ack")
    shell.send(command("batch-post", uri=URI, postInterval=1))
    shell.wait_for("--> Posting messages")
    shell.process.send_signal(signal.SIGTERM)
    assert shell.wait_for_exit() == 0
    shell.wait_for("DISCONNECTED", shell.wait_for(r"Stopped after \d+ messages"))


def test_load_post_posts_a_dumped_message(open_shell, tmp_path):
    dump = tmp_path / "message.dump"
    dump.write_text(
        "Message Properties:\n\n[ x (INT32) = 1 ]\n\n\nMessage Properties hexdump:\n\n"
        "     0:   1B000005 00011000 00000001 78000000     |............x...|\n"
        "    16:   01030303                                |....            |\n"
        "\n\nMessage Payload:\n\n"
        "     0:   616C6963 65                             |alice           |\n"
    )
    shell = open_shell("read,write")
    shell.ok("load-post", uri=URI, file=str(dump))
    assert [message[2:] for message in shell.list()] == [("alice", "[ x (INT32) = 1 ]")]


def test_help_lists_the_commands_and_explains_each(start_shell):
    shell = start_shell()
    overview = "\n".join(shell.run("help"))
    verbs = "start stop open configure close post list confirm batch-post load-post"
    for verb in verbs.split():
        assert f"\n  {verb} " in overview
        assert shell.run(f"help {verb}")[0].startswith(f"{verb}: ")
    assert any("maxUnconfirmedMessages=1024" in line for line in shell.run("help open"))


def test_each_error_is_named_and_does_nothing(open_shell):
    shell = open_shell("read,write")
    other = "bmq://koine/other"
    shell.open("read", uri="bmq://koine/only-read")
    for line, error in [
        ("fly", "Unknown command: fly"),
        ("help fly", "Unknown command: fly"),
        ("open colour=1", "Unable to decode: {colour=1}"),
        ("open flags=read", "'uri' is mandatory"),
        ("open uri=orders flags=read", "The uri ('orders') is not valid: "),
        (f"open uri={other} flags=read,fly", "Invalid flag(s) 'fly'"),
        (f"open uri={other} flags=ack", "INVALID_FLAGS (-101)"),
        (f"open uri={URI} flags=read", "ALREADY_OPENED (100)"),
        ("open uri=bmq://nowhere/q flags=read", "errorDescription"),
        (f"open uri={FANOUT} flags=read", "UNKNOWN (-1)"),
        (f'configure uri={URI} subscriptions=[{{"expression": "x = 1"}}]', "Invalid subscriptions"),
        *[
            (f"{verb} uri={other}", f"unknown queue '{other}'")
            for verb in ["close", "list", "post"]
        ],
        (f"post uri={URI}", "'payload' is mandatory"),
        (f'post uri={URI} payload=["a", ""]', "PAYLOAD_EMPTY"),
        ('post uri=bmq://koine/only-read payload=["a"]', "QUEUE_READONLY"),
        (f'post uri={URI} payload=["a"] compressionAlgorithmType=lz4', "not a valid compression"),
        (f"batch-post uri={URI} msgSize=1000000 eventSize=1000", "at most 64 MiB"),
        (f"batch-post uri={URI} autoIncremented=_n", "Invalid properties"),
        (f"confirm uri={URI}", "'guid' is mandatory"),
        (f"confirm uri={URI} guid=+x", "'+x' is not a valid GUID"),
        (f"confirm uri={URI} guid={'A' * 32}", f"'{'A' * 32}' NOT found"),
        (f"load-post uri={URI}", "'file' is mandatory"),
        (f"load-post uri={URI} file=missing.dump", "cannot read missing.dump"),
    ]:
        assert error in shell.run(line)[-1], line
    assert shell.list() == []


def test_opening_before_start_says_what_to_do(start_shell):
    error = start_shell().run("open", uri=URI, flags="read")[-1]
    assert "NOT_CONNECTED (-3)" in error
    assert "type 'start'" in error


def test_a_post_that_the_broker_refuses_is_shown_and_fails_the_run(broker, script):
    broker.config = 'limits.message_size = "1KiB"'
    broker.restart()
    result = script(OPENING + command("post", uri=URI, payload=["a" * 5000]))
    assert re.search("ERROR .* ACK #1: .* status = (?!SUCCESS)", result.stdout)
    assert (result.returncode, result.stderr) == (
        1,
        "koine shell: posts that were refused or may be lost: 1\n",
    )


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_queues_are_reopened_after_a_restart(broker, open_shell, ending):
    shell = open_shell("read,write,ack", subscriptions=[{"expression": "x > 0"}])
    shell.post("before", messageProperties=integers(x=1))
    [before] = shell.list()
    broker.keep_ports()
    getattr(broker, ending)()
    shell.wait_for("EVENT received:.*CONNECTION_LOST")
    broker.start()
    shell.wait_for("EVENT received:.*STATE_RESTORED")

    shell.post("filtered")
    shell.post("after", messageProperties=integers(x=1))
    wait_until(lambda: len(shell.list()) == 2)
    assert shell.list()[0] == before
    assert shell.payloads() == ["before", "after"]


def test_a_post_that_was_not_acknowledged_is_sent_again(broker, open_shell):
    shell = open_shell("write,ack")
    broker.keep_ports()
    broker.freeze()
    shell.post("once")
    broker.kill()
    broker.start()
    shell.leave()
    assert open_shell().payloads() == ["once"]


def test_a_post_with_no_ack_that_a_crash_took_is_reported(broker, open_shell):
    shell = open_shell("read,write")
    shell.post("read by the broker")
    shell.list()
    broker.freeze()
    shell.post("lost", "too")
    broker.kill()
    shell.wait_for("^2 posted messages may not have reached the broker")
    shell.send("bye")
    assert shell.wait_for_exit() == 1


def test_output_that_cannot_be_written_fails_the_run(broker):
    with open("/dev/full", "w") as full:
        arguments = [KOINE, "shell", *broker_option(broker)]
        assert subprocess.run(arguments, input=b"list", stdout=full, check=False).returncode == 1


def test_without_a_broker_a_post_fails_and_the_shell_can_leave(broker, start_shell):
    shell = start_shell("--timeout", "1")
    shell.ok("start")
    shell.open("write")
    broker.kill()
    shell.wait_for("CONNECTION_LOST")
    assert "NOT_CONNECTED (-3)" in shell.run("post", uri=URI, payload=["a"])[-1]
    shell.leave()


def test_a_request_that_is_not_answered_times_out(broker, start_shell):
    shell = start_shell("--timeout", "1")
    shell.ok("start")
    with broker.paused():
        assert "TIMEOUT (-2)" in shell.run("open", uri=URI, flags="read")[-1]
    shell.wait_for("STATE_RESTORED")
    shell.open()


def test_an_idle_shell_answers_heartbeats(broker):
    """The test stands between the two, and asks in the broker's place."""
    with socket.create_server((HOST, 0)) as listener:
        listener.settimeout(PATIENCE_SECONDS)
        arguments = [KOINE, "shell", "-b", f"tcp://{HOST}:{listener.getsockname()[1]}"]
        with subprocess.Popen(arguments, stdin=subprocess.PIPE, bufsize=0) as process:
            process.stdin.write(b"start\n")
            with (
                listener.accept()[0] as shell,
                socket.create_connection(broker.address("bmq")) as far,
            ):
                shell.settimeout(PATIENCE_SECONDS)
                far.sendall(read_event(shell))
                shell.sendall(read_event(far) + bytes.fromhex("000000084b020000"))
                assert read_event(shell) == bytes.fromhex("000000084c020000")


def read_event(peer):
    with peer.makefile("rb", buffering=0) as stream:
        event = b""
        while len(event) < (size := max(8, int.from_bytes(event[:4].ljust(4, b"\0")))):
            event += (piece := stream.read(size - len(event)))
            assert piece, "the connection closed inside an event"
    return event


def test_a_start_that_fails_says_why(broker, tmp_path):
    with socket.socket() as unused:
        unused.bind((HOST, 0))
        for port, why in [
            (unused.getsockname()[1], "Connection refused"),
            (broker.ports["amqp"], "is this the port of its BlazingMQ listener?"),
        ]:
            result = run_koine("shell", "-b", f"tcp://{HOST}:{port}", cwd=tmp_path, stdin="start")
            assert re.search(r"session.start.*\(-\d\)", result.stdout)
            assert result.returncode == 1
            assert why in result.stderr


def test_the_output_takes_a_format_a_verbosity_and_a_file(script, tmp_path):
    assert RECORD_START.match(script("list").stdout)
    listing = "Unconfirmed message listing: 0 messages"
    assert script("list", "--logFormat", r"%s~%m 100%%\n").stdout == f"INFO~{listing} 100%\n"
    assert json.loads(script("list", "--json").stdout)["message"] == listing

    text = OPENING + command("post", uri=URI, payload=["a"]) + "\nlist\nfly"
    [error] = script(text, "-v", "error", "--log", "all.log").stdout.splitlines()
    assert "Unknown command: fly" in error
    assert re.search("PUSH #1: .*'a'", (tmp_path / "all.log").read_text())
