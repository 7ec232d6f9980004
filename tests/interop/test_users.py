"""Passwords, their hashes, and what a failed login is told."""

import base64
import hashlib
import re
import socket

import pika
import pytest

from broker import PATIENCE_SECONDS, run_koine, wait_until
from logins import StompError, amqp_login, stomp_login

PASSWORD = "s\u00e9same 7391"
# Matches no password, and takes a second or more to say so.
COSTLY_HASH = "$argon2id$v=19$m=8192,t=600,p=1$c29tZXNhbHRzb21lc2FsdA$" + "A" * 43


@pytest.fixture(scope="module")
def argon2_hash(tmp_path_factory):
    result = run_koine("hash-password", cwd=tmp_path_factory.getbasetemp(), stdin=PASSWORD + "\r\n")
    assert result.returncode == 0
    return result.stdout.strip()


def alice_with(password_hash):
    return f'[users.alice]\npassword_hash = "{password_hash}"\nfull_rights = true\n'


def assert_refused_at_each_door(broker, user, password):
    with pytest.raises(pika.exceptions.ProbableAuthenticationError, match="ACCESS_REFUSED"):
        amqp_login(broker, user, password)
    with pytest.raises(StompError, match="access refused"), stomp_login(broker, user, password):
        pass


def test_a_hashed_password_logs_in_at_each_door(start_broker, argon2_hash):
    assert argon2_hash.startswith("$argon2id$")
    broker = start_broker(config=alice_with(argon2_hash))
    with stomp_login(broker, "alice", PASSWORD) as session:
        session.send("orders", b"hello")
    broker.restart()
    with amqp_login(broker, "alice", PASSWORD) as connection:
        assert connection.channel().basic_get("orders")[2] == b"hello"
    assert_refused_at_each_door(broker, "alice", argon2_hash)
    assert_refused_at_each_door(broker, "nobody", PASSWORD)


@pytest.mark.parametrize("stdin", ["", "\n", "two\nlines\n", "x" * 1025])
def test_hash_password_takes_one_line(tmp_path, stdin):
    result = run_koine("hash-password", cwd=tmp_path, stdin=stdin)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("koine: the password ")


@pytest.mark.parametrize("algorithm", ["sha256", "sha512", "md5"])
def test_a_hash_from_rabbitmq_logs_in(start_broker, algorithm):
    salt = b"\x90\x00\xc6\x0a"
    digest = hashlib.new(algorithm, salt + PASSWORD.encode()).digest()
    broker = start_broker(config=alice_with(base64.b64encode(salt + digest).decode()))
    amqp_login(broker, "alice", PASSWORD).close()
    assert_refused_at_each_door(broker, "alice", "guess")


def test_hashing_holds_up_neither_other_clients_nor_the_handshake_limit(start_broker, stomp_socket):
    config = 'limits.handshake_time = "300ms"\n' + alice_with(COSTLY_HASH)
    broker = start_broker("--user", "bob:builder", config=config)
    with stomp_login(broker, "bob", "builder") as bob:
        alice = stomp_socket(broker)
        alice.write("CONNECT", {"login": "alice", "passcode": "guess"})
        bob.send("orders", b"meanwhile")
        assert alice.read() is None
        assert bob.receive_from("orders") == b"meanwhile"
    assert "its handshake took too long" in broker.log
    assert "failed to log in" not in broker.log


def test_frames_sent_behind_a_pending_login_wait_for_it(start_broker, stomp_socket, argon2_hash):
    client = stomp_socket(start_broker(config=alice_with(argon2_hash)))
    client.write("CONNECT", {"login": "alice", "passcode": PASSWORD})
    client.write("SEND", {"destination": "orders", "receipt": "1"})
    assert [client.read().command, client.read().command] == ["CONNECTED", "RECEIPT"]


def test_a_client_that_did_not_ask_to_hear_of_a_failed_login_is_just_closed(start_broker):
    broker = start_broker("--user", "alice:wonder")
    start_ok = pika.spec.Connection.StartOk({}, "PLAIN", "\0alice\0guess")
    with socket.create_connection(broker.address("amqp"), PATIENCE_SECONDS) as client:
        client.sendall(b"AMQP\0\0\x09\x01" + pika.frame.Method(0, start_ok).marshal())
        with client.makefile("rb") as stream:
            received = stream.read()
    size, frame = pika.frame.decode_frame(received)
    assert isinstance(frame.method, pika.spec.Connection.Start)
    assert size == len(received)


def test_the_log_says_who_failed_from_where_and_holds_no_secret(start_broker, argon2_hash):
    config = 'log_level = "debug"\n' + alice_with(argon2_hash) + 'access_keys.AKID = "key-secret"'
    broker = start_broker("--user", "bob:flag-secret", config=config)
    amqp_login(broker, "alice", PASSWORD).close()
    with stomp_login(broker, "bob", "flag-secret"):
        pass
    assert_refused_at_each_door(broker, "alice", "wrong-secret")
    assert_refused_at_each_door(broker, "eve", "wrong-secret")
    wait_until(lambda: broker.log.count("disconnected") == 6)
    for door in ["amqp", "stomp"]:
        for failure in ["'alice': wrong password", "'eve': no such user"]:
            assert re.search(
                rf"{door} client 127.0.0.1:\d+ failed to log in as {failure}", broker.log
            )
    for secret in [PASSWORD, "-secret", argon2_hash.rsplit("$")[-1]]:
        assert secret not in broker.log
