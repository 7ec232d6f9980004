"""RabbitMQ, with its default settings, kept apart from any other on this machine."""

import os
import socket
from pathlib import Path

from broker import LOOPBACK, Broker, free_ports
from child import Child
from rabbitmq_install import Installation

ERLANG_LOOPBACK = "{127,0,0,1}"


class RabbitMQ(Broker):
    name = "RabbitMQ"

    def __init__(self, installation: Installation, directory: Path) -> None:
        super().__init__(directory)
        self._installation = installation

    def _launch(self) -> None:
        self.port, distribution_port, epmd_port = free_ports(3)
        (self.directory / "rabbitmq.conf").write_text(
            f"listeners.tcp.1 = {LOOPBACK}:{self.port}\n"
            f"distribution.listener.interface = {LOOPBACK}\n"
        )
        # By default an AMQP 1.0 link has far fewer messages under way than the workloads allow.
        (self.directory / "advanced.config").write_text(
            "[{rabbit, [{max_link_credit, 2000}, {max_incoming_window, 2000},"
            " {max_queue_credit, 1000}]}].\n"
        )
        environment = self._environment(distribution_port, epmd_port)
        log = self.directory / "rabbitmq.log"
        # Left to itself Erlang starts epmd as a daemon, which would outlive the benchmark.
        self._children.append(Child([self._installation.epmd], log, environment))
        self._wait_until(lambda: _listens(epmd_port))
        self._children.append(Child([self._installation.server], log, environment))

    def _environment(self, distribution_port: int, epmd_port: int) -> dict[str, str]:
        """Built from nothing, so that none of the user's settings for RabbitMQ apply."""
        erlang = self._installation.erlang
        return {
            "PATH": f"{erlang / 'bin'}{os.pathsep}{os.defpath}",
            "LANG": "C.UTF-8",
            # The cookie is made here.
            "HOME": str(self.directory),
            "ERL_EPMD_ADDRESS": LOOPBACK,
            "ERL_EPMD_PORT": str(epmd_port),
            # These also reach the short-lived nodes that RabbitMQ runs as it starts.
            "ERL_FLAGS": f"-start_epmd false -kernel inet_dist_use_interface {ERLANG_LOOPBACK}",
            "RABBITMQ_NODENAME": "bench@localhost",
            "RABBITMQ_DIST_PORT": str(distribution_port),
            "RABBITMQ_CONFIG_FILE": str(self.directory / "rabbitmq.conf"),
            "RABBITMQ_CONFIG_FILES": str(self.directory / "conf.d"),
            "RABBITMQ_ADVANCED_CONFIG_FILE": str(self.directory / "advanced.config"),
            "RABBITMQ_CONF_ENV_FILE": str(self.directory / "rabbitmq-env.conf"),
            "RABBITMQ_ENABLED_PLUGINS_FILE": str(self.directory / "enabled_plugins"),
            "RABBITMQ_MNESIA_BASE": str(self.data_directory),
            "RABBITMQ_LOG_BASE": str(self.directory / "log"),
        }


def _listens(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex((LOOPBACK, port)) == 0
