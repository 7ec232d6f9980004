"""Koine, with its default settings."""

import json

from broker import Broker
from child import Child
from workspace import KOINE


class Koine(Broker):
    name = "Koine"

    def _launch(self) -> None:
        ready_file = self.directory / "ready.json"
        ready_file.unlink(missing_ok=True)
        options = [f"--data-dir={self.data_directory}", f"--ready-file={ready_file}"]
        self._children.append(
            Child([KOINE, "serve", "--ephemeral-ports", *options], self.directory / "koine.log")
        )
        self._wait_until(ready_file.exists)
        ports = json.loads(ready_file.read_text())
        self.port, self.redis_port, self.sqs_port = ports["amqp"], ports["redis"], ports["sqs"]
        self.kafka_port = ports["kafka"]
