"""The shell's options, its modes auto and syschk, and its other name."""

import json
import re
import signal
import subprocess

import pytest

from amqp_pika import Consumer
from broker import KOINE, PATIENCE_SECONDS, run_koine
from shell import QUEUE, URI, broker_option, integers

AUTO = ["--mode", "auto", "-q", URI]


@pytest.fixture
def run_shell(broker, tmp_path):
    return lambda *options: run_koine("shell", *broker_option(broker), *options, cwd=tmp_path)


@pytest.fixture
def post(run_shell):
    """`post(count, *options)` posts that many events with no pause, and gives the output."""

    def run(count, *options):
        result = run_shell(*AUTO, "-f", "write,ack", "-i", "0", f"--eventscount={count}", *options)
        assert result.returncode == 0, result
        return result.stdout

    return run


def check_report(path, origin, count):
    report = json.loads(path.read_text())
    assert report["origin"] == origin
    assert sum(report["dataPoints"].values()) == count
    percentiles = [f"{percent}percentile" for percent in range(95, 100)]
    figures = [report[name] for name in ["min", "median", *percentiles, "max"]]
    assert figures == sorted(figures)
    assert 0 < report["min"] <= report["avg"] <= report["max"] < 120e9


@pytest.mark.parametrize("clock", ["hires", "epoch"])
def test_a_load_is_posted_read_and_measured(post, run_shell, open_shell, tmp_path, clock):
    output = post(100, "-e", "10", "-m", "64", "-l", clock, "--latency-report", "ack.json")
    assert "Final stats: produced 1000 messages [62.50 KB] in 100 events" in output
    check_report(tmp_path / "ack.json", "ack", 1000)

    options = ["-c", "-u", "100:1000000", "--shutdownGrace", "2", "--latency-report", "read.json"]
    result = run_shell(*AUTO, "-f", "read", "-l", clock, *options)
    assert result.returncode == 0
    assert re.search(r"Mode +\| +Msg/s \| +Delta \| +Bytes/s \|\| +Evt/s", result.stdout)
    assert re.search(r"^consumed \|.*\|\| [\d.]+ .?s < [\d.]+ .?s < ", result.stdout, re.M)
    assert re.search(r"consumed 1000 messages .*\(Protocol: [\d.]+%\) ~ latency {", result.stdout)
    check_report(tmp_path / "read.json", "end2end", 1000)
    assert open_shell().list() == []


def test_one_run_can_post_and_read(run_shell):
    result = run_shell(*AUTO, "-f", "read,write,ack", "-c", "-r", "500", "--eventscount", "500")
    assert "produced 500 messages" in result.stdout
    assert "consumed 500 messages" in result.stdout


def test_a_writer_with_no_acks_loses_nothing_by_leaving(run_shell, channel):
    options = ["-r", "3", "-i", "1", "--eventscount", "10", "--messagepattern", "m%"]
    assert run_shell(*AUTO, "-f", "write", *options).returncode == 0
    bodies = [delivery.body for delivery in Consumer(channel, QUEUE).take(10)]
    assert bodies == [b"m%%%09d" % number for number in range(10)]


def test_a_count_of_seconds_ends_the_run_and_the_pace_bounds_it(run_shell):
    result = run_shell(*AUTO, "-f", "write", "-r", "2", "-i", "100", "--eventscount", "1s")
    assert 0 < int(re.search(r"produced (\d+) messages", result.stdout)[1]) <= 20


def test_properties_and_subscriptions_are_options(post, run_shell):
    for x in [0, 1]:
        post(3, "--messageProperties", json.dumps(integers(x=x)))
    options = ["--subscriptions", '[{"expression": "x > 0"}]', "-d", "--shutdownGrace", "2"]
    output = run_shell(*AUTO, "-f", "read", *options).stdout
    assert re.findall(r"PUSH #.*x \(INT32\) = (\d)", output) == ["1"] * 3


def test_a_modulo_spreads_messages_over_subscriptions(post, run_shell):
    post(6, "--autoPubSubModulo", "3")
    options = ["--autoPubSubModulo", "2", "-d", "--shutdownGrace", "2"]
    output = run_shell(*AUTO, "-f", "read", *options).stdout
    assert re.findall(r"AUTO_PUBSUB_PROPERTY \(INT64\) = (\d)", output) == list("0101")


def test_a_signal_ends_a_reader_with_its_totals(post, start_shell):
    post(5)
    reader = start_shell(*AUTO, "-f", "read", "-d")
    reader.wait_for(r"^consumed \|", reader.wait_for("PUSH #"))
    reader.process.send_signal(signal.SIGINT)
    assert reader.wait_for_exit() == 0
    assert reader.lines[-1].startswith("Final stats: consumed 5 messages")


def test_a_writer_outlasts_a_crash_and_each_message_is_stored(broker, start_shell, channel):
    options = ["-f", "write,ack", "-i", "2", "--eventscount", "500", "--messagepattern", "m", "-d"]
    writer = start_shell(*AUTO, *options)
    writer.wait_for("ACK #")
    broker.keep_ports()
    broker.kill()
    broker.start()
    assert writer.wait_for_exit() == 0

    reader = start_shell()
    reader.ok("start")
    reader.open()
    assert reader.payloads() == [f"m{number:09}" for number in range(500)]


def test_syschk_tells_whether_the_broker_takes_a_writer(broker, run_shell):
    assert run_shell("--mode", "syschk").returncode == 0
    assert run_shell("--mode", "syschk", "-q", URI).returncode == 0
    result = run_shell("--mode", "syschk", "-q", "bmq://nowhere/q")
    assert result.returncode == 1
    assert "cannot open bmq://nowhere/q" in result.stderr


def test_wrong_options_are_refused_with_the_reason(run_shell):
    for options, reason in [
        (["--mode", "storage"], "BlazingMQ's own files"),
        (["-s", "journal"], "BlazingMQ's own files"),
        (["--authnMechanism", "basic"], "takes no credentials"),
        (["--mode", "fly"], "--mode must be one of: cli, auto, syschk"),
        (AUTO, "needs --queueuri, and --queueflags"),
        (["-q", "orders"], "The uri ('orders') is not valid"),
        (["-f", "fly"], "Invalid flag(s) 'fly'"),
        (["-b", "amqp://127.0.0.1"], "tcp://HOST:PORT"),
        (["-b", "tcp://127.0.0.1:0"], "from 1 to 65535"),
        (["-m", "big"], "'--msgsize' must be a whole number"),
        (["-u", "10"], "MESSAGES:BYTES"),
        (["--eventscount", "1h"], "or of seconds"),
        (["--messagepattern", "m", "-l", "hires"], "excludes"),
        (["-l", "hires", "-m", "7"], "at least 8"),
        (["--latency-report", "r.json"], "needs --latency"),
        (["--subscriptions", '[{"expression": "x >"}]'], "Invalid subscriptions"),
        (["--messageProperties", "[{"], "is not JSON"),
        (["--profile", "missing.json"], "cannot read missing.json"),
    ]:
        result = run_shell(*options)
        assert result.returncode == 2, options
        assert reason in result.stderr


def test_a_dumped_profile_runs_and_options_outrank_it(run_shell, tmp_path):
    dumped = run_shell(*AUTO, "-f", "write", "-m", "10", "--eventscount", "1", "--dumpprofile")
    (tmp_path / "profile.json").write_text(dumped.stdout)
    result = run_koine("shell", "--profile", "profile.json", "-e", "3", cwd=tmp_path)
    assert "produced 3 messages [30 B]" in result.stdout


def test_under_the_name_bmqtool_the_program_is_the_shell(broker, monkeypatch):
    monkeypatch.setenv("BMQ_BROKER_URI", broker_option(broker)[1])

    def bmqtool(*options):
        return subprocess.run(
            [KOINE.with_name("bmqtool"), *options],
            input="start\n",
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
            check=False,
        )

    assert "<-- session.start(5.0) => SUCCESS (0)" in bmqtool("-t", "2").stdout
    assert "Usage: bmqtool" in bmqtool("-h").stdout
    assert bmqtool("--fly").returncode == 1
    assert bmqtool("--mode", "storage").returncode == 1
    assert bmqtool("--mode", "auto", "-f", "read", "-q", "bmq://nowhere/q").returncode == 2
