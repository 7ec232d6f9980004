"""Three brokers on PostgreSQL with a synchronous standby, and what can befall them."""

import time
from contextlib import ExitStack, closing, contextmanager

from broker import HOST, KOINE, wait_until
from cluster import Cluster, is_ready
from history import History
from holding_proxy import HoldingProxy
from postgres_server import Postgres
from recorded_clients import FAILURES, PASSWORD, Amqp, config_for, user_of

HOSTS = ("/", "shop")
LEASE_SECONDS = 1
# The standby finds its primary again soon, and the log that it has missed.
SETTINGS = {"wal_retrieve_retry_interval": "100ms", "wal_keep_size": "256MB"}
WAITING_FOR_STANDBY = "FROM pg_stat_activity WHERE wait_event = 'SyncRep'"


@contextmanager
def fault_rig(directory, program=KOINE):
    with ExitStack() as cleanup:
        servers = [cleanup.enter_context(closing(Postgres(**SETTINGS))) for _ in range(2)]
        servers[0].start()
        login = servers[0].new_login()
        servers[1].follow(servers[0])
        proxies = {
            name: [cleanup.enter_context(closing(HoldingProxy(it.port))) for it in servers]
            for name in ("ada", "bob", "cy")
        }
        administrator = f"{user_of('/')}:{PASSWORD}"
        lease = f"{LEASE_SECONDS}s"
        cluster = Cluster(directory, None, config_for(HOSTS), lease=lease, login=administrator)
        cluster.program = program
        cleanup.enter_context(closing(cluster))
        for name, own in proxies.items():
            addresses = ",".join(f"{HOST}:{proxy.port}" for proxy in own)
            cluster.add(name, f"postgresql://{login}@{addresses}/postgres?sslmode=disable")
        cluster.settle()
        rig = FaultRig(cluster, *servers, proxies)
        cleanup.callback(rig.history.save, directory / "history.jsonl")
        yield rig


class FaultRig:
    """Each of `FAULTS` is given a virtual host, and mends what it has broken before it returns."""

    def __init__(self, cluster, primary, standby, proxies):
        self.cluster, self.primary, self.standby = cluster, primary, standby
        self.history = History()
        self._proxies = proxies

    def kill_owner(self, host):
        owner = self.cluster.owner(host)
        owner.kill()
        self.await_successor(host, owner)
        owner.start()

    def kill_owner_and_restart_at_once(self, host):
        owner = self.cluster.owner(host)
        owner.kill()
        owner.start()

    def stop_owner(self, host):
        owner = self.cluster.owner(host)
        owner.stop()
        self.await_successor(host, owner)
        owner.start()

    def pause_owner(self, host):
        owner = self.cluster.owner(host)
        with owner.paused():
            self.await_successor(host, owner)

    def cut_owner_off_and_deliver_late(self, host):
        owner = self.cluster.owner(host)
        with self.cut_off(owner, HoldingProxy.deliver):
            self.await_successor(host, owner)

    def cut_owner_off_and_drop(self, host):
        owner = self.cluster.owner(host)
        with self.cut_off(owner, HoldingProxy.drop):
            self.await_successor(host, owner)

    def restart_database(self, host):
        self.primary.restart()

    def crash_database(self, host):
        self.primary.stop_immediately()
        self.primary.start()

    def promote_standby(self, host):
        self.primary.kill()
        self._change_roles()

    def cancel_commits(self, host):
        self._cancel_commits_without_standby()
        self.standby.start()

    def cancel_commits_and_lose_them(self, host):
        """The standby never gets them, so a broker that took one for durable has lost it."""
        self._cancel_commits_without_standby()
        self.primary.kill()
        self.standby.start()
        self._change_roles()

    def kill_all(self):
        """What is served afterwards can only have come from the database."""
        for broker in self.cluster.brokers:
            broker.kill()
        for broker in self.cluster.brokers:
            broker.start()

    @contextmanager
    def cut_off(self, broker, mend):
        """Gives a function that says whether some bytes are among those held back."""
        proxies = self._proxies[broker.name]
        for proxy in proxies:
            proxy.hold()
        try:
            yield lambda part: any(part in proxy.held for proxy in proxies)
        finally:
            for proxy in proxies:
                mend(proxy)

    def await_successor(self, host, former):
        """Until another broker has confirmed a message in that host."""

        def is_confirmed():
            successor = self.cluster.owner(host, self.cluster.others(former))
            try:
                with closing(Amqp(successor, host, self.history)) as client:
                    client.publish("amqp-kept", b"to the successor")
            except FAILURES:
                return False
            return True

        wait_until(is_confirmed, "a confirm from the next owner")

    def await_health(self):
        state = "SELECT sync_state FROM pg_stat_replication WHERE state = 'streaming'"
        wait_until(lambda: self.primary.value(state) == "sync", "the standby")
        wait_until(lambda: all(map(is_ready, self.cluster.brokers)), "every broker's lease")

    def _change_roles(self):
        self.primary, self.standby = self.standby, self.primary
        self.primary.promote()
        self.standby.follow(self.primary)

    def _cancel_commits_without_standby(self):
        self.standby.stop_immediately()
        cancel = f"SELECT count(pg_cancel_backend(pid)) {WAITING_FOR_STANDBY}"
        appends = f"{cancel} AND query LIKE '%INSERT INTO koine_log%'"
        wait_until(lambda: self.primary.value(appends) != "0", "an append to cancel")
        # Renewals and claims as well, for long enough that the leases end.
        end = time.monotonic() + 1.5 * LEASE_SECONDS
        while time.monotonic() < end:
            self.primary.value(cancel)


FAULTS = (
    FaultRig.kill_owner,
    FaultRig.kill_owner_and_restart_at_once,
    FaultRig.stop_owner,
    FaultRig.pause_owner,
    FaultRig.cut_owner_off_and_deliver_late,
    FaultRig.cut_owner_off_and_drop,
    FaultRig.restart_database,
    FaultRig.crash_database,
    FaultRig.promote_standby,
    FaultRig.cancel_commits,
    FaultRig.cancel_commits_and_lose_them,
)
