"""The files that users write, as editors and other systems save them."""

import json
import socket
import subprocess

import pytest

from broker import KOINE, PATIENCE_SECONDS
from certificates import client_context, tls_config
from management import Management
from sdk_brokers import door_url
from service_bus_config import emulator_config, entity

URN = "urn:babel:orders:created"
REGISTRY = json.dumps({"schemas": [{"urn": URN, "schema": "order.json"}]}, indent=2)
SCHEMA = json.dumps({"type": "object", "required": ["prénom"]}, indent=2, ensure_ascii=False)


def from_notepad(text):
    return ("\ufeff" + text.replace("\n", "\r\n")).encode()


@pytest.fixture
def koine(tmp_path):
    def run(*arguments, stdin=b"", status=0):
        done = subprocess.run(
            [KOINE, *arguments],
            cwd=tmp_path,
            input=stdin,
            capture_output=True,
            timeout=PATIENCE_SECONDS,
            check=False,
        )
        assert done.returncode == status, done.stderr
        return (done.stdout + done.stderr).decode()

    return run


def test_definitions_from_notepad_can_be_posted(broker):
    api = Management(broker)
    text = '// Ours.\n{"queues": [\n\n{"name": "café", "arguments": {"x-max-length": 3}}]}'
    api.call("POST", "/api/definitions", from_notepad(text))
    assert api.read("queues", "/", "café")["arguments"]["x-max-length"] == 3


def test_a_service_bus_config_from_notepad_is_loaded(start_broker, tmp_path):
    file = tmp_path / "Config.json"
    file.write_bytes(from_notepad(f"/* Ours. */\n{emulator_config([entity('orders')])}\n\n"))
    assert Management(start_broker("--definitions", file)).names("queues") == ["orders"]


def test_send_holds_to_a_registry_from_notepad(koine, broker, tmp_path):
    (tmp_path / "registry.json").write_bytes(from_notepad(REGISTRY))
    (tmp_path / "order.json").write_bytes(from_notepad(SCHEMA))
    send = ["send", door_url(broker, "redis"), "--queue", "q", "--urn", URN]
    koine(*send, "--registry", "registry.json", '{"prénom": "Ann"}')
    assert "prénom: missing_required" in koine(*send, "--registry", "registry.json", "{}", status=1)


def test_a_profile_from_notepad_is_read(koine, tmp_path):
    (tmp_path / "profile.json").write_bytes(from_notepad('{\n"eventSize": 3\n}'))
    dumped = koine("shell", "--profile", "profile.json", "--dumpprofile")
    assert json.loads(dumped)["eventSize"] == 3


def test_pem_files_from_notepad_serve_even_when_joined(start_broker, tmp_path, pems):
    def joined(*names):
        file = tmp_path / names[-1]
        file.write_bytes(b"".join(from_notepad((pems / name).read_text()) for name in names))
        return file

    files = {"certificate": joined("broker.pem"), "key": joined("broker.key")}
    config = tls_config(pems, ["redis"], client_ca=joined("stranger.pem", "ca.pem"), **files)
    broker = start_broker(config=config)
    with (
        socket.create_connection(broker.address("rediss"), PATIENCE_SECONDS) as plain,
        client_context(pems, "client").wrap_socket(plain, server_hostname=broker.host) as client,
    ):
        client.sendall(b"PING\r\n")
        assert client.recv(100) == b"+PONG\r\n"


def test_send_takes_text_in_brackets_as_it_is(koine, broker):
    queue = [door_url(broker, "redis"), "--queue", "q"]
    text = '[INFO] started\n[{"a": 1}]\n[]\n'
    koine("send", *queue, stdin=text.encode())
    assert koine("receive", *queue, "--count", "3") == text
