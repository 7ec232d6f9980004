"""Koine, with its default settings."""

import json
from pathlib import Path

from broker import Broker
from child import Child
from workspace import KOINE


class Koine(Broker):
    name = "Koine"

    def __init__(self, directory: Path, journal: str | None = None) -> None:
        """`journal` is the URL of a PostgreSQL to use instead of files."""
        super().__init__(directory)
        self._storage = f"--journal={journal}" if journal else f"--data-dir={self.data_directory}"

    def _launch(self) -> None:
        ready_file = self.directory / "ready.json"
        ready_file.unlink(missing_ok=True)
        options = [self._storage, f"--ready-file={ready_file}"]
        self._children.append(
            Child([KOINE, "serve", "--ephemeral-ports", *options], self.directory / "koine.log")
        )
        self._wait_until(ready_file.exists)
        ports = self.listeners = json.loads(ready_file.read_text())
        self.port, self.redis_port, self.sqs_port = ports["amqp"], ports["redis"], ports["sqs"]
        self.kafka_port, self.http_port = ports["kafka"], ports["http"]
