"""How `koine serve` starts, refuses to start, and stops."""

import errno
import json
import signal
import socket
from contextlib import closing

import pika
import pytest

from broker import Broker, BrokerExitedError, run_koine, wait_until
from logins import StompError, amqp_login, stomp_login

# Reserved for documentation: no machine has it, so nothing can listen there.
FOREIGN_ADDRESS = "192.0.2.1"


def store(broker, body, **login):
    with amqp_login(broker, **login) as connection:
        channel = connection.channel()
        channel.confirm_delivery()
        channel.queue_declare("orders", durable=True)
        channel.basic_publish("", "orders", body)


def fetch(broker, **login):
    with amqp_login(broker, **login) as connection:
        return connection.channel().basic_get("orders", auto_ack=True)[2]


def files_in(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_it_cleanly_and_clients_are_told(broker, signal_number):
    store(broker, b"kept")
    connection = amqp_login(broker)
    broker.stop(signal_number)
    with pytest.raises(pika.exceptions.ConnectionClosedByBroker, match="CONNECTION_FORCED"):
        connection.process_data_events(1)
    broker.start()
    assert fetch(broker) == b"kept"


def test_the_ready_file_names_each_door_and_goes_at_a_clean_stop(broker):
    assert {"amqp", "stomp", "bmq"} <= json.loads(broker.ready_file.read_text()).keys()
    assert f"amqp://127.0.0.1:{broker.ports['amqp']}" in broker.log
    broker.stop()
    assert not broker.ready_file.exists()


def test_a_stale_ready_file_goes_before_recovery(broker):
    broker.kill()
    assert broker.ready_file.exists()
    (broker.data_dir / "host-blocked").write_text("not a directory")
    (broker.directory / "koine.toml").write_text('virtual_hosts = ["blocked"]')
    options = ["--data-dir", broker.data_dir, "--ready-file", broker.ready_file]
    result = run_koine(
        "serve", "--ephemeral-ports", "--config", "koine.toml", *options, cwd=broker.directory
    )
    assert "cannot open virtual host 'blocked'" in result.stderr
    assert not broker.ready_file.exists()


def test_a_door_can_be_turned_off(start_broker):
    assert "stomp" not in start_broker(config="listeners.stomp.enabled = false").ports


def test_a_default_port_that_is_taken_turns_its_door_off(tmp_path):
    config = "listeners.stomp.port = 0\nlisteners.bmq.port = 0\nlisteners.sqs.port = 0"
    broker = Broker(tmp_path, "--bind", "127.0.56.72", config=config)
    broker.ephemeral_ports = False
    with socket.socket() as holder, closing(broker):
        try:
            holder.bind(("127.0.56.72", 5672))
            holder.listen()
        except OSError as error:
            # Whoever has the port on every address serves as well.
            if error.errno != errno.EADDRINUSE:
                raise
        broker.start()
    assert "amqp" not in broker.ports
    assert "stomp" in broker.ports
    assert "the amqp door is off: another program has port 5672" in broker.log


def test_a_configured_port_that_is_taken_is_an_error(tmp_path):
    with socket.create_server((Broker.host, 0)) as holder:
        port = holder.getsockname()[1]
        broker = Broker(tmp_path, config=f"listeners.amqp.port = {port}\nlisteners.stomp.port = 0")
        broker.ephemeral_ports = False
        with closing(broker), pytest.raises(BrokerExitedError, match="exited with 1"):
            broker.start()
    assert f"cannot open the amqp door on 127.0.0.1:{port}: Address already in use" in broker.log
    assert not broker.data_dir.exists()


def test_every_address_is_served(start_broker):
    broker = start_broker(config='bind = ["127.0.0.1", "127.0.0.2"]')
    store(broker, b"either way")
    broker.host = "127.0.0.2"
    assert fetch(broker) == b"either way"


def test_binding_beyond_loopback_without_users_is_refused(tmp_path):
    result = run_koine("serve", "--ephemeral-ports", "--bind", FOREIGN_ADDRESS, cwd=tmp_path)
    assert result.returncode == 1
    assert "--user NAME:PASSWORD, or --allow-anonymous" in result.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("consent", ["--allow-anonymous", "--user=alice:secret"])
def test_a_user_or_consent_lifts_that_refusal(tmp_path, consent):
    # The next step fails, before any port is opened.
    (tmp_path / "koine-data").write_text("")
    result = run_koine(
        "serve", "--ephemeral-ports", "--bind", FOREIGN_ADDRESS, consent, cwd=tmp_path
    )
    assert "cannot open koine-data: Not a directory" in result.stderr


def test_f28_a_second_process_on_the_directory_is_refused_before_any_write(broker):
    store(broker, b"kept")
    options = ["--data-dir", broker.data_dir, "--ready-file", broker.ready_file]
    with broker.paused():
        before = files_in(broker.directory)
        result = run_koine("serve", "--ephemeral-ports", *options, cwd=broker.directory)
        assert files_in(broker.directory) == before
    assert result.returncode == 1
    assert "is in use by another koine process" in result.stderr
    assert fetch(broker) == b"kept"


@pytest.mark.parametrize(
    "arguments",
    [
        ["--user", "hunter2"],
        ["--user", ":hunter2"],
        ["--user", "alice:"],
        ["--user", "alice:my", "hunter2"],
        ["--usr", "alice:hunter2"],
        ["--usr=alice:hunter2"],
        ["--config"],
        ["--data-dir", ""],
    ],
)
def test_wrong_usage_exits_2_and_repeats_no_password(tmp_path, arguments):
    result = run_koine("serve", "--ephemeral-ports", *arguments, cwd=tmp_path)
    assert result.returncode == 2
    assert "--help" in result.stderr
    assert "hunter2" not in result.stderr


def test_a_user_is_checked_at_each_door(start_broker):
    broker = start_broker("--user", "alice:with:colons", "--user", "bob:other")
    store(broker, b"hello", user="alice", password="with:colons")
    with stomp_login(broker, "bob", "other") as session:
        assert session.receive_from("orders") == b"hello"
    for user, password in [("alice", "other"), ("guest", "guest")]:
        with pytest.raises(pika.exceptions.ProbableAuthenticationError, match="403"):
            amqp_login(broker, user, password)
        with pytest.raises(StompError, match="access refused"), stomp_login(broker, user, password):
            pass


def test_virtual_hosts_keep_their_queues_apart(start_broker):
    hosts = ["/", "shop", "../odd name"]
    broker = start_broker(config=f"virtual_hosts = {json.dumps(hosts[1:])}")
    for host in hosts:
        store(broker, host.encode(), virtual_host=host)
    broker.kill()
    broker.start()
    assert [fetch(broker, virtual_host=host).decode() for host in hosts] == hosts
    with pytest.raises(pika.exceptions.ProbableAccessDeniedError, match="vhost nope not found"):
        amqp_login(broker, virtual_host="nope")


def test_with_sync_interval_a_message_still_reaches_the_disk_unasked(start_broker):
    broker = start_broker(config='sync = "interval"')
    assert "a crash can lose messages that were confirmed" in broker.log
    store(broker, b"in its own time")
    wait_until(lambda: any(b"in its own time" in it for it in files_in(broker.data_dir).values()))
    store(broker, b"at a clean stop")
    broker.restart()
    assert [fetch(broker), fetch(broker)] == [b"in its own time", b"at a clean stop"]


def test_a_stock_guest_from_definitions_is_not_served_beyond_loopback(tmp_path):
    definitions = tmp_path / "definitions.json"
    definitions.write_text('{"users": [{"name": "guest", "password": "guest"}]}')
    result = run_koine(
        "serve", "--definitions", definitions, "--bind", FOREIGN_ADDRESS, cwd=tmp_path
    )
    assert result.returncode == 1
    assert "could log in as guest" in result.stderr
