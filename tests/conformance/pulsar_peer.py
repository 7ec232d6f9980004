"""A real Pulsar, standalone, put together from its jars."""

import socket
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

from broker import HOST, PATIENCE_SECONDS, wait_until
from installing import WORK, ConformanceError
from toolchains import install_jars

VERSION = "4.2.4"
HOME = WORK / f"pulsar-broker-{VERSION}"
BOM = f"org.apache.pulsar:pulsar:{VERSION}"
# The jars bring no logger that works.
LOGGER = "org.slf4j:slf4j-simple:2.0.17"
JAVA = (
    "java",
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-Dslf4j.provider=org.slf4j.simple.SimpleServiceProvider",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
)
OPENED = ("java.io", "java.lang", "java.nio", "java.util.zip", "jdk.internal.misc", "sun.net")
START_SECONDS_MAX = 180

SETTINGS = {
    "clusterName": "standalone",
    "bindAddress": HOST,
    "advertisedAddress": HOST,
    "webSocketServiceEnabled": "true",
    "brokerShutdownTimeoutMs": 0,
    # As in Koine, a message outlasts its acknowledgement by an hour.
    "defaultRetentionTimeInMinutes": 60,
    "defaultRetentionSizeInMB": -1,
    # One bookie, on loopback.
    "managedLedgerDefaultEnsembleSize": 1,
    "managedLedgerDefaultWriteQuorum": 1,
    "managedLedgerDefaultAckQuorum": 1,
    "allowLoopback": "true",
    "listeningInterface": "lo",
    # The bookie's default is just short of the largest message with its metadata.
    "nettyMaxFrameSizeBytes": 6 << 20,
    "journalSyncData": "false",
    "diskUsageThreshold": 0.999,
    "diskUsageWarnThreshold": 0.999,
}


def install() -> None:
    install_jars(HOME, f"org.apache.pulsar:pulsar-broker:{VERSION}", LOGGER, bom=BOM)


def _free_ports(count: int) -> list[int]:
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server((HOST, 0))) for _ in range(count)]
        return [it.getsockname()[1] for it in sockets]


def _has_default_namespace(port: int) -> bool:
    connection = HTTPConnection(HOST, port, PATIENCE_SECONDS)
    with suppress(OSError):
        connection.request("GET", "/admin/v2/namespaces/public")
        return b"public/default" in connection.getresponse().read()
    return False


@contextmanager
def real_pulsar(directory: Path) -> Iterator[list[int]]:
    """Gives the ports of its binary protocol and of HTTP."""
    ports = binary, http = _free_ports(2)
    settings = SETTINGS | {"brokerServicePort": binary, "webServicePort": http}
    (directory / "pulsar.conf").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
    command = [
        *JAVA,
        *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in OPENED),
        *("-cp", f"{HOME}/*", "org.apache.pulsar.PulsarStandaloneStarter"),
        *("--config", "pulsar.conf", "--no-functions-worker", "--no-stream-storage"),
        *("--bookkeeper-port", "0"),
    ]
    with (
        (directory / "pulsar.log").open("w") as log,
        subprocess.Popen(command, cwd=directory, stdout=log, stderr=log) as server,
    ):
        try:
            wait_until(
                lambda: server.poll() is not None or _has_default_namespace(http),
                "Pulsar to start",
                START_SECONDS_MAX,
            )
            if server.poll() is not None:
                raise ConformanceError(f"Pulsar did not start; see {log.name}")
            yield ports
        finally:
            server.kill()
