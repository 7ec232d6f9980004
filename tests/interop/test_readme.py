"""Each command of README.md is run as it stands there, but for its port.

The exception is `scripts/test`, which is what runs these tests.
"""

import json
import os
import re
from contextlib import closing
from urllib.request import ProxyHandler, build_opener

from broker import PATIENCE_SECONDS, Broker
from snippets import DEFAULT_PORTS, ROOT, Block, aimed_at, blocks_of, run_block

README = ROOT / "README.md"

# How each command starts, block by block. One that is added here needs a test below.
BLOCKS = {
    "scripts": ["scripts/run", "scripts/test"],
    "crossing": ["build/release/koine send kafka:", "build/release/koine receive amqp:"],
    "why": ["build/release/koine why orders"],
    "other clients": ["redis-cli", "kcat"],
    "jobs": ["build/release/koine send redis:", "build/release/koine work kafka:"],
}


def commands(name):
    block = blocks_of(README)[list(BLOCKS).index(name)]
    lines = block.text.splitlines()
    assert len(lines) == len(BLOCKS[name]), f"no test covers all of:\n{block.text}"
    assert all(map(str.startswith, lines, BLOCKS[name])), f"no test covers:\n{block.text}"
    return [Block(block.language, line) for line in lines]


def words_of(command):
    return command.text.partition("#")[0].split()


def promised_by(command):
    return [command.text.partition("# prints ")[2]]


class ScriptedBroker(Broker):
    """Started by a script that passes its arguments on to `koine serve`."""

    def __init__(self, directory, script):
        super().__init__(directory)
        self.script = script
        self.data_dir = None

    def _command(self):
        _program, _serve, *options = super()._command()
        return [self.script, *options]


def test_every_block_has_a_test():
    assert len(blocks_of(README)) == len(BLOCKS)
    for name in BLOCKS:
        commands(name)


def test_scripts_run_builds_serves_and_prints_each_address(tmp_path):
    """Under scripts/test the build has nothing left to do."""
    (script,) = words_of(commands("scripts")[0])
    with closing(ScriptedBroker(tmp_path, ROOT / script)) as broker:
        broker.start()
        assert broker.ports.keys() == DEFAULT_PORTS.keys()
        for listener, port in broker.ports.items():
            assert re.search(rf"^ +{listener} +\w+://127\.0\.0\.1:{port}\b", broker.log, re.M)
        assert any((tmp_path / "koine-data").iterdir())


def test_scripts_test_is_there_to_run():
    (script,) = words_of(commands("scripts")[1])
    assert os.access(ROOT / script, os.X_OK)


def test_a_message_crosses_and_why_explains_its_wait(broker):
    send, receive = commands("crossing")
    (why,) = commands("why")
    run_block(send, broker)
    assert "1 message is ready, and there is no consumer" in run_block(why, broker)[0]
    assert run_block(receive, broker) == promised_by(receive) == ["hello"]
    assert "Nothing is waiting" in run_block(why, broker)[0]


def test_a_redis_list_is_a_kafka_topic_even_after_a_kill(broker):
    push, read = commands("other clients")
    assert run_block(push, broker) == ["1"]
    broker.kill()
    broker.start()
    assert run_block(read, broker) == promised_by(read) == ["hello"]


def test_a_job_is_sent_and_worked_on(broker):
    send, work = commands("jobs")
    (job_id,) = run_block(send, broker)
    (job,) = map(json.loads, run_block(work, broker))
    assert job["job"] == "urn:babel:hello"
    assert job["data"] == {"name": "Ann"}
    assert job["meta"]["id"] == job_id


def test_the_console_is_at_its_link(broker):
    (link,) = re.findall(r"<(http://127\.0\.0\.1:\d+)>", README.read_text())
    url = aimed_at(broker, link)
    assert url != link
    with build_opener(ProxyHandler({})).open(url, timeout=PATIENCE_SECONDS) as page:
        assert b"<title>Koine" in page.read()


def test_the_table_of_doors_has_the_port_of_each_listener(broker):
    table = README.read_text().partition("\n| Door | Port |")[2].partition("\n\n")[0]
    cells = " ".join(row.split("|")[2] for row in table.splitlines()[2:])
    ports = set(map(int, re.findall(r"\d+", cells)))
    assert ports == {DEFAULT_PORTS[listener] for listener in broker.ports}
