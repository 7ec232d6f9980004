"""Runs brokers that share a journal in PostgreSQL."""

import socket
from contextlib import ExitStack, closing, contextmanager

from broker import HOST, KOINE, Broker, wait_until
from operator_api import Api

LISTENERS = ("amqp", "stomp", "sqs", "redis", "kafka", "pulsar", "pulsar_http", "bmq", "http")


class Cluster:
    """Each broker keeps its ports for as long as this lasts, and they are given to nobody else.

    `config` is further TOML for all of them, and `login` that of an administrator in it. With
    `pems`, each door has a TLS listener too.
    """

    def __init__(self, directory, url, config="", *, lease="3500ms", login=None, pems=None):
        self.directory = directory
        self.program = KOINE
        self.brokers = []
        self.url, self.config, self._lease = url, config, lease
        self._login, self._pems = login, pems
        self._cleanup = ExitStack()

    def add(self, name, url=None):
        """Starts one more broker."""
        broker = Broker(self.directory / name, "--journal", url or self.url)
        broker.name, broker.program = name, self.program
        broker.data_dir, broker.ephemeral_ports = None, False
        settings = {"cluster.name": name, "cluster.lease": self._lease}
        settings["cluster.port"] = self._reserve_port()
        broker.cluster_address = HOST, settings["cluster.port"]
        for door in LISTENERS:
            settings[f"listeners.{door}.port"] = self._reserve_port()
            if self._pems:
                settings[f"listeners.{door}.tls.port"] = self._reserve_port()
                settings[f"listeners.{door}.tls.certificate"] = str(self._pems / "broker.pem")
                settings[f"listeners.{door}.tls.key"] = str(self._pems / "broker.key")
        broker.config = "".join(f"{key} = {it!r}\n" for key, it in settings.items()) + self.config
        self.brokers.append(broker)
        self._cleanup.callback(broker.close)
        broker.start()
        return broker

    def close(self):
        """Fails if a broker has crashed, or stops uncleanly."""
        self._cleanup.close()

    def api(self, broker):
        return Api(broker, self._login)

    def view(self, broker):
        return self.api(broker).get("/api/v1/cluster")

    def owners(self, broker):
        """The name of each host's owner, as this broker sees it."""
        return {host["name"]: host["owner"] for host in self.view(broker)["hosts"]}

    def running(self):
        return [broker for broker in self.brokers if broker.is_running]

    def others(self, broker):
        return [other for other in self.running() if other is not broker]

    def owner(self, host="/", among=None):
        """Waits until one of the brokers serves the host."""

        def find():
            brokers = among or self.running()
            return next((it for it in brokers if is_ready(it, vhost=host)), None)

        return wait_until(find, f"an owner of {host}")

    def relay(self, host="/"):
        """A broker that is not the host's owner."""
        return self.others(self.owner(host))[0]

    def settle(self):
        """Waits until the brokers agree on who owns what, and have even shares. Gives that."""

        def agreement():
            names = [broker.name for broker in self.running()]
            views = [self.view(broker) for broker in self.running()]
            owners = [{it["name"]: it["owner"] for it in view["hosts"]} for view in views]
            shares = [sum(it["is_here"] for it in view["hosts"]) for view in views]
            is_settled = (
                all(view["has_lease"] for view in views)
                and all(_takers(view) == sorted(names) for view in views)
                and all(it == owners[0] for it in owners)
                and shares == [list(owners[0].values()).count(name) for name in names]
                and sum(shares) == len(owners[0])
                and max(shares) - min(shares) <= 1
            )
            return is_settled and owners[0]

        return wait_until(agreement, "the hosts to be spread evenly")

    def logs(self):
        return "".join(f"Log of {broker.name}:\n{broker.log}" for broker in self.brokers)

    def _reserve_port(self):
        # Bound and never listening, which does not hinder the broker.
        reservation = self._cleanup.enter_context(socket.socket())
        reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reservation.bind((HOST, 0))
        return reservation.getsockname()[1]


@contextmanager
def running_cluster(directory, journal_server, names, config="", **options):
    """It has tables of its own, and a role with a password."""
    url = journal_server.tcp_url(journal_server.new_login())
    with closing(Cluster(directory, url, config, **options)) as cluster:
        try:
            for name in names:
                cluster.add(name)
            cluster.settle()
            yield cluster
        finally:
            print(cluster.logs())


def is_ready(broker, **query):
    return Api(broker).ask("GET", "/ready", **query)[0].status == 200


def _takers(view):
    return sorted(broker["name"] for broker in view["brokers"] if broker["is_taking"])
