"""Takes the fenced blocks out of a page, and runs them against a test's own broker."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from broker import HOST, KOINE, PATIENCE_SECONDS

ROOT = Path(__file__).parents[2]

DEFAULT_PORTS = {
    "amqp": 5672,
    "stomp": 61613,
    "sqs": 9324,
    "redis": 6379,
    "kafka": 9092,
    "pulsar": 6650,
    "pulsar_http": 8080,
    "bmq": 30114,
    "http": 15672,
}
LISTENER_AT = {str(port): listener for listener, port in DEFAULT_PORTS.items()}
# A URL of these schemes may leave its port out.
LISTENER_OF_SCHEME = {"amqp": "amqp", "sb": "amqp", "redis": "redis", "kafka": "kafka"}

FENCED = re.compile(r"^ *(```|~~~)(\w*)[^\n]*\n(.*?)^ *\1", re.MULTILINE | re.DOTALL)
DEFAULT_PORT = re.compile(rf"\b(?:{'|'.join(LISTENER_AT)})\b")
URL_WITHOUT_PORT = re.compile(rf"(\w+)://{re.escape(HOST)}(?!:)")
INTERPRETERS = {"sh": ["bash", "-e", "-c"], "python": [sys.executable, "-c"]}


@dataclass(frozen=True)
class Block:
    language: str
    text: str


def blocks_of(page):
    return [Block(language, text) for _, language, text in FENCED.findall(page.read_text())]


def aimed_at(broker, text):
    """`text` with the ports of `broker` in place of the default ones, named or implied."""
    text = URL_WITHOUT_PORT.sub(
        lambda url: f"{url[0]}:{DEFAULT_PORTS[LISTENER_OF_SCHEME[url[1]]]}", text
    )
    return DEFAULT_PORT.sub(lambda port: str(broker.ports[LISTENER_AT[port[0]]]), text)


def run_block(block, broker):
    """Gives the lines that it prints. It must succeed."""
    text = aimed_at(broker, block.text)
    # The operator's commands take their address from KOINE_SERVER.
    is_aimed = text != block.text or text.startswith("build/release/koine why ")
    assert is_aimed, f"this would dial a default port:\n{text}"
    # The reader's directory, which is also a home with no settings and no keys in it.
    home = broker.directory / "reader"
    program = home / "build/release/koine"
    if not program.exists():
        program.parent.mkdir(parents=True)
        program.symlink_to(KOINE)
    done = subprocess.run(
        [*INTERPRETERS[block.language], text],
        cwd=home,
        env={
            "PATH": os.environ["PATH"],
            "HOME": home,
            "KOINE_SERVER": "http://{}:{}".format(*broker.address("http")),
            "AWS_EC2_METADATA_DISABLED": "true",
        },
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
        check=False,
    )
    assert done.returncode == 0, f"{text}\n{done.stdout}\n{done.stderr}"
    return done.stdout.splitlines()
