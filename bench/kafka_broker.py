"""A Kafka of one node, which is its own controller."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

from broker import LOOPBACK, Broker, free_ports
from child import Child
from kafka_install import VERSION, java_with_kafka
from workspace import BenchError

CLUSTER_ID = "a29pbmUtYmVuY2gtMDAwMQ"
# What kafka-server-start.sh gives it.
JVM_OPTIONS = (
    "-Xms1G",
    "-Xmx1G",
    "-server",
    "-XX:+UseG1GC",
    "-XX:MaxGCPauseMillis=20",
    "-XX:InitiatingHeapOccupancyPercent=35",
    "-XX:+ExplicitGCInvokesConcurrent",
    "-XX:MaxInlineLevel=15",
)
# What config/server.properties sets for a single node.
SINGLE_NODE = (
    "process.roles=broker,controller",
    "node.id=1",
    "controller.listener.names=CONTROLLER",
    "offsets.topic.replication.factor=1",
    "share.coordinator.state.topic.replication.factor=1",
    "share.coordinator.state.topic.min.isr=1",
    "transaction.state.log.replication.factor=1",
    "transaction.state.log.min.isr=1",
)
STARTED = "Kafka Server started"


class Kafka(Broker):
    """`settings` are lines of server.properties. Without any, it answers before it syncs."""

    def __init__(self, directory: Path, settings: Sequence[str] = (), remark: str = "") -> None:
        super().__init__(directory)
        self.name = f"Kafka {VERSION} {remark}".strip()
        self._settings = settings
        self._java = java_with_kafka()
        self._log = directory / "kafka.log"

    def _launch(self) -> None:
        self.kafka_port, controller_port = free_ports(2)
        controller = f"{LOOPBACK}:{controller_port}"
        lines = (
            *SINGLE_NODE,
            f"listeners=PLAINTEXT://{self.bootstrap},CONTROLLER://{controller}",
            f"controller.quorum.voters=1@{controller}",
            f"log.dirs={self.data_directory}",
            *self._settings,
        )
        properties = self.directory / "server.properties"
        properties.write_text("".join(f"{line}\n" for line in lines))
        if not self.data_directory.exists():
            self._format(properties)
        self._log.unlink(missing_ok=True)
        announce = "-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info"
        command = [*self._java, *JVM_OPTIONS, announce, "kafka.Kafka", str(properties)]
        self._children.append(Child(command, self._log))

    def _format(self, properties: Path) -> None:
        tool = [*self._java, "-XX:TieredStopAtLevel=1", "kafka.tools.StorageTool", "format"]
        command = [*tool, f"--cluster-id={CLUSTER_ID}", f"--config={properties}"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise BenchError(f"could not format Kafka's directory:\n{done.stdout}{done.stderr}")

    def _greets(self) -> bool:
        return STARTED in self._log.read_text(errors="replace")
