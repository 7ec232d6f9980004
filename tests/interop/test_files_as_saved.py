"""The files that users write, as editors and other systems save them."""

import json
import socket
import subprocess

import pytest

from broker import KOINE, PATIENCE_SECONDS, Broker, BrokerExitedError
from certificates import client_context, tls_config
from management import Management, can_log_in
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


def test_a_byte_order_mark_is_no_part_of_a_password(koine, start_broker):
    hashed = koine("hash-password", stdin=from_notepad("secret\n")).strip()
    broker = start_broker(config=f'[users.ann]\npassword_hash = "{hashed}"\nfull_rights = true')
    assert can_log_in(broker, "ann", "secret")


def test_a_password_in_windows_1252_is_refused(koine):
    assert "UTF-8" in koine("hash-password", stdin="sécret\n".encode("cp1252"), status=1)


@pytest.mark.parametrize("path", [r"'C:\koine'", r'"D:\temp"', '"C:/koine"', r"'.\data'"])
def test_a_windows_path_makes_no_directory(koine, tmp_path, path):
    (tmp_path / "koine.toml").write_text(f"data_dir = {path}")
    complaint = koine("serve", "--ephemeral-ports", "--config", "koine.toml", status=1)
    assert "koine.toml:1: data_dir looks like a Windows path" in complaint
    assert [it.name for it in tmp_path.iterdir()] == ["koine.toml"]


@pytest.mark.parametrize("text", ['[ {\n  "a" : 1\n} ]\n', '[{"a": 1},\n{"a": 2}]\n'])
def test_send_takes_no_line_of_an_array_for_text(koine, broker, text):
    send = ["send", door_url(broker, "redis"), "--queue", "q"]
    complaint = koine(*send, stdin=text.encode(), status=1)
    assert "line 1: it is not JSON; each line must be one whole value" in complaint
    assert "0 messages confirmed" in complaint


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ('{"name": "café"}'.encode("cp1252"), "as UTF-8"),
        ('{"name": "q"}'.encode("utf-16-le"), "as UTF-8"),
        ("{\u201cname\u201d: 1}".encode(), "replace the curly quotes"),
        ('{"name\u201d: "q"}'.encode(), "replace the curly quotes"),
        ('{"name":\u00a0"q"}'.encode(), "remove the no-break space"),
        (b"{'name': 'q'}", "replace the single quotes"),
        (rb'{"name": "C:\data"}', "a backslash starts an escape"),
        (rb'{"name": "C:\users"}', "a backslash starts an escape"),
        (b'{"name": "q",}', "remove the comma"),
        (b"```json\n{}\n```\n", "remove the code fence"),
    ],
)
def test_a_slip_in_json_is_named_by_every_reader(koine, tmp_path, content, advice):
    (tmp_path / "file").write_bytes(content)
    assert advice in koine("serve", "--ephemeral-ports", "--definitions", "file", status=1)
    assert advice in koine("import", "--data-dir", "data", "file", status=1)
    assert advice in koine("shell", "--profile", "file", "--dumpprofile", status=2)


def test_two_files_of_definitions_cannot_be_joined(koine, tmp_path):
    (tmp_path / "file").write_text("{}\n{}\n")
    complaint = koine("serve", "--ephemeral-ports", "--definitions", "file", status=1)
    assert "file:2:1: this is not valid JSON; remove what follows its end" in complaint


def test_import_says_how_to_mend_a_pretty_printed_file(koine):
    text = json.dumps({"type": "queue", "name": "q"}, indent=2).encode()
    assert "`jq -c`" in koine("import", "--data-dir", "data", "-", stdin=text, status=1)


def test_a_profile_may_not_repeat_a_key(koine, tmp_path):
    (tmp_path / "profile.json").write_text('{"eventSize": 3, "eventSize": 4}')
    complaint = koine("shell", "--profile", "profile.json", "--dumpprofile", status=2)
    assert "profile.json: eventSize is given twice" in complaint


def test_a_schema_keyword_in_another_case_is_pointed_out(koine, broker, tmp_path):
    (tmp_path / "registry.json").write_text(REGISTRY)
    (tmp_path / "order.json").write_text('{"type": "object", "Required": ["id"]}')
    send = ["send", door_url(broker, "redis"), "--queue", "q", "--registry", "registry.json"]
    assert "Required is ignored; did you mean `required`?" in koine(*send, "--urn", URN, "{}")


def test_a_key_of_the_definitions_in_another_case_is_pointed_out(start_broker, tmp_path):
    config = json.loads(emulator_config([entity("q", lockDuration="PT5S")]))
    (tmp_path / "Config.json").write_text(json.dumps(config | {"Users": [{"name": "ann"}]}))
    log = start_broker("--definitions", tmp_path / "Config.json").log
    assert "'lockDuration' is not supported; did you mean 'LockDuration'?" in log
    assert "section 'Users': it is not supported; did you mean 'users'?" in log


@pytest.mark.parametrize("role", ["certificate", "key", "client_ca"])
def test_a_certificate_appended_in_utf_16_is_not_passed_over(start_broker, tmp_path, pems, role):
    first = (pems / ("broker.key" if role == "key" else "broker.pem")).read_bytes()
    file = tmp_path / "joined.pem"
    file.write_bytes(first + (pems / "ca.pem").read_text().encode("utf-16-le"))
    with pytest.raises(BrokerExitedError, match=rf"{role} \S+joined.pem: it holds UTF-16"):
        start_broker(config=tls_config(pems, **{role: file}))


def test_a_path_with_a_backslash_is_used_if_it_exists(tmp_path):
    data = tmp_path / "my\\x2ddata"
    data.mkdir()
    broker = Broker(tmp_path, config=f"data_dir = '{data.name}'")
    broker.data_dir = None
    broker.start()
    broker.stop()
    assert list(data.iterdir())
