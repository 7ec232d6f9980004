"""Installs Artemis from Maven, and runs it for the length of a suite."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from broker import HOST
from installing import HERE, WORK, ConformanceError
from suite import started
from toolchains import install_jars

VERSION = "2.57.0"
HOME = WORK / f"artemis-amqp-stomp-{VERSION}"


def install() -> None:
    parts = ("server", "amqp-protocol", "stomp-protocol")
    install_jars(HOME, *(f"org.apache.artemis:artemis-{it}:{VERSION}" for it in parts))


@contextmanager
def running(parent: Path) -> Iterator[int]:
    """Gives the port, on which it serves both AMQP 1.0 and STOMP."""
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    directory = parent / "artemis"
    directory.mkdir()
    program = HERE / "java/EmbeddedArtemis.java"
    with started(["java", "-cp", f"{HOME}/*", program, str(port)], directory) as artemis:
        assert artemis.stdout
        if "READY\n" not in artemis.stdout:
            raise ConformanceError("Artemis did not start")
        yield port
