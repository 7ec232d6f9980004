"""The operator's commands at a terminal, during long work, and on their way to the broker."""

import json
import signal
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from pika import BasicProperties

from amqp_pika import fill, numbered, ready_count
from broker import KOINE, PATIENCE_SECONDS, Broker
from certificates import tls_config
from operator_cli import AtTerminal, Cli, url_of

pytest_plugins = ["operator_fixtures"]

CONTROL_C = "\x03"
STEERING = "\x1b[2J\x07\x9b\u202e\u2028"


@pytest.fixture
def koine(operated):
    return Cli(url_of(operated))


@pytest.fixture
def at_terminal(koine, closed_later):
    return lambda *arguments, **more: closed_later(AtTerminal(koine, *arguments, **more))


def test_a_table_lines_up_by_cells_and_fits(at_terminal, amqp, name):
    amqp.queue_declare(name)
    for message_id in ("plain", "日本語", "e\u0301e\u0301"):
        amqp.basic_publish("", name, "<" + "界" * 90, BasicProperties(message_id=message_id))
    terminal = at_terminal("peek", name, columns=70)
    assert len(terminal.finish()) == 4
    cells = [[terminal.screen.buffer[y][x].data for x in range(70)] for y in range(4)]
    assert {row.index("<") for row in cells[1:]} == {cells[0].index("B")}
    assert all(line.endswith("界...") for line in terminal.lines()[1:])


def test_sentences_wrap_between_words(koine, at_terminal, amqp, name):
    fill(amqp, name, numbered(1))
    lines = at_terminal("why", name, columns=40).finish()
    assert len(lines) > 2
    assert all(line.startswith(" " * 9) for line in lines[1:])
    assert koine.json("why", name)["findings"][0]["advice"] in " ".join(" ".join(lines).split())


def test_colour_is_for_terminals_that_want_it(koine, at_terminal, amqp, name):
    fill(amqp, name, numbered(1))
    assert "\x1b" not in koine("why", name)
    for environment, has_colour in [
        ({}, True),
        ({"NO_COLOR": "1"}, False),
        ({"TERM": "dumb"}, False),
    ]:
        terminal = at_terminal("why", name, **environment)
        terminal.finish()
        assert (b"\x1b[31mStuck" in terminal.output) == (b"\x1b" in terminal.output) == has_colour


def test_what_clients_wrote_stays_text(koine, amqp, name):
    queue = name + STEERING
    amqp.queue_declare(queue)
    properties = BasicProperties(message_id=queue, headers={STEERING: STEERING, "in": [STEERING]})
    amqp.basic_publish("", queue, STEERING, properties)
    amqp.basic_publish("", queue, b"\xff\x9b")
    amqp.basic_qos(prefetch_count=1)
    amqp.basic_consume(queue, print, consumer_tag=STEERING)
    koine("groups", "create", queue, STEERING)

    for command in (
        ["queues", "--search", name],
        ["queues", queue],
        ["peek", queue],
        ["peek", queue, "--full"],
        ["why", queue],
        ["trace", queue],
        ["groups", "list", queue],
        ["redrive", queue, "--to", queue + "x", "--reason", "none"],
    ):
        for done in (koine.run(*command), koine.run(*command, "--json")):
            assert all(" " <= it <= "~" or it == "\n" for it in done.stdout + done.stderr), command
    assert r"\x1b[2J\x07\xc2\x9b\xe2\x80\xae\xe2\x80\xa8" in koine.error("why", STEERING)
    assert koine("peek", queue).endswith("\\xff\\x9b\n")
    assert koine.json("peek", queue)["messages"][0]["body"] == STEERING


def test_a_purge_asks_at_a_terminal(at_terminal, amqp, name):
    fill(amqp, name, numbered(3))
    for keys, status, left in [("\r", 1, 3), ("no\r", 1, 3), ("y\r", 0, 0)]:
        terminal = at_terminal("purge", name)
        terminal.answer(f"Delete 3 messages from '{name}'?", keys)
        terminal.finish(status)
        assert ready_count(amqp, name) == left
    fill(amqp, name, numbered(1))
    assert at_terminal("purge", name, "--yes").finish() == [f"Purged 1 message from '{name}'."]


class StandIn(HTTPServer):
    """Answers with what `answer(query)` gives: a status, headers and JSON."""

    def __init__(self, answer):
        self.queries = []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(handler):  # noqa: N805
                self.queries.append(dict(parse_qsl(urlsplit(handler.path).query)))
                status, headers, content = answer(self.queries[-1])
                body = json.dumps(content).encode()
                handler.send_response(status)
                for header in {"Content-Length": len(body), **headers}.items():
                    handler.send_header(*header)
                handler.end_headers()
                handler.wfile.write(body)

            do_POST = do_GET  # noqa: N815

            def log_message(*_):
                pass

        super().__init__((Broker.host, 0), Handler)
        self.url = f"http://{Broker.host}:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def close(self):
        self.shutdown()
        self.server_close()


def one_more(query):
    """A redrive or a search that never ends, which a real broker is too quick for."""
    done = int(query.get("cursor", 0)) + 1
    progress = {"next": str(done), "scanned": 1, "total": 10**9, "messages": []}
    moved = {"moved": 1, "destinations": [{"queue": "home", "group": None, "count": 1}]}
    return 200, {}, progress | moved | {"skipped": []}


def test_a_long_redrive_shows_progress_and_reports_after_control_c(closed_later):
    server = closed_later(StandIn(one_more))
    terminal = closed_later(AtTerminal(Cli(server.url), "redrive", "dead"))
    terminal.answer("of about 1,000,000,000 (0%)", CONTROL_C)
    lines = terminal.finish(status=1)
    count = f"{len(server.queries):,}"
    assert lines == [
        f"Moved {count} messages from 'dead':",
        f"  {count}  to 'home'",
        "koine: interrupted; the rest are where they were",
    ]


def test_a_long_search_writes_lines_to_a_pipe_and_says_where_it_stopped(closed_later):
    server = closed_later(StandIn(one_more))
    with subprocess.Popen(
        [KOINE, "peek", "long", "--search", "x", "--json"],
        env=Cli(server.url).environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as search:
        progress = search.stderr.readline()
        search.send_signal(signal.SIGINT)
        found, _ = search.communicate(timeout=PATIENCE_SECONDS)
    assert progress.startswith("koine: looked at ")
    assert progress.endswith(" 0 found\n")
    calls = len(server.queries)
    assert json.loads(found) == {"messages": [], "next": str(calls), "scanned": calls}
    assert search.returncode == 1


def test_a_limit_counts_over_all_calls_and_a_failure_keeps_the_account(closed_later):
    def fails_fourth(query):
        full = 507, {}, {"error": "disk_full", "reason": "The disk is full."}
        return full if query.get("cursor") == "3" else one_more(query)

    server = closed_later(StandIn(fails_fourth))
    assert Cli(server.url).json("redrive", "dead", "--limit", "3")["is_complete"]
    assert [it["limit"] for it in server.queries] == ["3", "2", "1"]
    done = Cli(server.url).run("redrive", "dead", "--json", status=1)
    report = json.loads(done.stdout)
    assert (report["moved"], report["is_complete"]) == (3, False)
    assert "The disk is full" in done.stderr


def test_a_broker_that_is_not_running_is_said_to_be_so():
    with socket.socket() as unused:
        unused.bind((Broker.host, 0))
        address = "{}:{}".format(*unused.getsockname())
        error = Cli(f"ann:secret@{address}").error("queues")
    assert f"cannot reach http://{address}. Is the broker running?" in error


def test_a_broker_that_hangs_is_given_up_on(koine, operated):
    with operated.paused():
        error = koine.error("queues", "--server", url_of(operated) + "?timeout=1")
    assert error.startswith(f"koine: no answer from {url_of(operated)}: ")


@pytest.mark.parametrize("door", ["amqp", "stomp", "sqs", "redis", "kafka", "pulsar_http", "bmq"])
def test_another_doors_port_leads_to_the_right_one(koine, operated, door):
    assert "`http` listener" in koine.error("queues", "--server", url_of(operated, door))


def test_redirects_proxies_and_other_servers_are_not_trusted(koine, operated, closed_later):
    moved = closed_later(StandIn(lambda _: (302, {"Location": url_of(operated)}, {})))
    assert "not followed" in koine.error("queues", "--server", moved.url)
    other = closed_later(StandIn(lambda _: (200, {}, {"hello": "world"})))
    assert "does not answer as" in koine.error("queues", "--server", other.url)
    assert "total" in Cli(url_of(operated), http_proxy=other.url).json("queues")
    assert len(other.queries) == 1


def test_logins_come_three_ways_and_are_never_repeated(start_broker, pems):
    broker = start_broker("--user", "ann:se:cr/et", config=tls_config(pems, doors=["http"]))
    koine = Cli(url_of(broker))
    assert "give --user NAME:PASSWORD" in koine.error("queues")
    assert "no queues" in koine("queues", "--user", "ann:se:cr/et")
    koine("queues", "--server", url_of(broker, login="ann:se%3Acr%2Fet") + "/")
    logged_in = Cli(url_of(broker), KOINE_USER="ann:se:cr/et")
    logged_in("queues")

    for arguments, status in [
        (["--user", "ann:hush"], 1),
        (["--server", url_of(broker, login="ann:hush")], 1),
        (["--user", "hush"], 2),
        (["--server", url_of(broker, login="ann:hush/hush")], 2),
        (["--server", url_of(broker, "amqp", "amqp", "ann:hush")], 2),
        (["--ca-file", pems / "ca.pem"], 2),
    ]:
        assert "hush" not in logged_in.error("queues", *arguments, status=status)

    secure = ["queues", "--server", url_of(broker, "https", "https")]
    assert "--ca-file" in logged_in.error(*secure)
    assert "not trusted" in logged_in.error(*secure, "--ca-file", pems / "stranger.pem")
    logged_in(*secure, "--ca-file", pems / "ca.pem")
