"""What `koine serve --config` makes of a file, and what it says about a wrong one."""

import re
import subprocess
from pathlib import Path

import pika
import pytest

from broker import Broker, run_koine
from logins import amqp_login

ALICE = '[users.alice]\npassword = "wonder"\n'


def complaint_about(content, directory):
    data = content if isinstance(content, bytes) else content.encode()
    (directory / "koine.toml").write_bytes(data)
    result = run_koine("serve", "--ephemeral-ports", "--config", "koine.toml", cwd=directory)
    assert result.returncode == 1
    assert [path.name for path in directory.iterdir()] == ["koine.toml"]
    return result.stderr


@pytest.mark.parametrize(
    ("content", "line", "advice"),
    [
        ('\ndatadir = "x"', 2, "datadir is not a setting; did you mean data_dir?"),
        ('Log-Level = "info"', 1, "did you mean log_level?"),
        ("[limits]\n\nqueus = 1", 3, "limits.queus is not a setting; did you mean queues?"),
        ("[limit]\nqueues = 1", 1, "did you mean limits?"),
        ("[listeners.ampq]", 1, "did you mean amqp?"),
        ("[amqp]\nport = 1", 1, "did you mean [listeners.amqp]?"),
        ("queues = 1", 1, "queues belongs under [limits]"),
        ('[limits]\nbind = "::1"', 2, "bind belongs at the top of the file"),
        ("[limits]\nflavour = 1", 2, "the keys here are message_size, channels"),
        ("[listeners]\namqp = 5672", 2, "write [listeners.amqp] on a line"),
        ('[[users]]\nname = "a"', 1, "not a list of tables; write [users.NAME]"),
        ('allow_anonymous = "yes"', 1, "must be true or false, not text in quotes"),
        ('log_level = "loud"', 1, 'must be one of "debug", "info"'),
        ('sync = "never"', 1, 'must be one of "always", "interval"'),
        ("bind = []", 1, "must name an address"),
        ("bind = [1]", 1, "must be text in quotes or a list"),
        ('data_dir = "~/koine"', 1, "only a shell expands"),
        ('virtual_hosts = [""]', 1, "must not hold empty text"),
        ("[listeners.amqp]\nport = 65536", 2, "must be a whole number from 0 to 65535"),
        ("[limits]\nqueues = -1", 2, "must be a whole number from 1 to"),
        ("[limits]\nqueues = 1.5", 2, "not a number with a fraction"),
        ('[limits]\nmessage_size = "16M"', 2, "one of B, KiB, MiB"),
        ('[limits]\nmessage_size = "1GiB"', 2, 'from "1KiB" to "512MiB"'),
        ('[limits]\nmessage_size = "17179869185GiB"', 2, "must be a size"),
        ("[limits]\nhandshake_time = 10", 2, "one of ms, s, m, h"),
        ("[limits]\nmessage_size = 16MiB", 2, 'text in quotes such as "16MiB"'),
        ("[limits]\nqueues = 1\nqueues = 2", 3, "keep one of the two"),
        ("[users.alice]\nfull_rights = true", 1, "users.alice cannot log in"),
        (ALICE, 1, "users.alice may do nothing; give it full_rights = true"),
        (ALICE + 'full_rights = true\npermissions."/".read = ""', 1, "keep one of the two"),
        (ALICE + f'password_hash = "{"A" * 48}"', 3, "not both"),
        (ALICE + 'read = ".*"', 3, "read belongs under [users.NAME.permissions.NAME]"),
        (ALICE + 'permissions."/".read = "*"', 3, '".*" matches every name'),
        (ALICE + "[users.alice.permissions.shop]", 3, 'add "shop" to virtual_hosts'),
        (ALICE + 'full_rights = true\ndefault_host = "shop"', 4, 'add "shop" to virtual_hosts'),
        ('[users.a]\naccess_keys.K = "s"\n[users.b]\naccess_keys.K = "t"', 4, "key of user 'a'"),
        ('[users.alice]\npassword = ""', 2, "must not be empty"),
        ('[listeners.amqp.tls]\nkey = "k"', 1, "needs both certificate and key"),
        ('[listeners.amqp]\nkey = "k"', 2, "key belongs under [listeners.amqp.tls]"),
        ("[limits\n", 1, "expected ']'"),
        ('data_dir: "x"', 1, "expected '='"),
        ('data_dir = "C:\\koine"', 1, "a backslash"),
        ("\ndata_dir = \u201cx\u201d", 2, "curly quotes"),
        ('data_dir\u00a0= "x"\n[limits', 1, "no-break space"),
        ('sync = "always"\rlog_level = "info"\r', 1, "carriage return"),
        ('sync = "always"'.encode("utf-16"), 1, "save the file as UTF-8"),
        ('sync = "always"'.encode("utf-16-le"), 1, "save the file as UTF-8"),
        ("# caf\u00e9 au lait".encode("cp1252"), 1, "save the file as UTF-8"),
    ],
)
def test_a_mistake_is_reported_with_its_line_and_its_fix(tmp_path, content, line, advice):
    complaint = complaint_about(content, tmp_path)
    assert complaint.startswith(f"koine: koine.toml:{line}: ")
    assert advice in complaint


@pytest.mark.parametrize(
    "line",
    [
        "password = 7391zq",
        "password = 7391",
        "password = 739173917391739173917391",
        "password = tzq7391",
        'password = "7391zq',
        'password = "7391"zq"',
        'password = "\\zq7391"',
        'password = ["7391zq"]',
        'pasword = "7391zq"',
        'password_hash = "7391zq"',
        "access_keys = { id = 739173917391739173917391 }",
    ],
)
def test_a_complaint_repeats_no_part_of_a_secret(tmp_path, line):
    complaint = complaint_about(f"[users.alice]\n{line}\n", tmp_path)
    assert complaint.startswith("koine: koine.toml:2: ")
    assert "7391" not in complaint
    assert "z" not in complaint


@pytest.mark.parametrize(("name", "cause"), [("absent", "No such file"), (".", "Is a directory")])
def test_a_file_that_cannot_be_read_is_a_failure(tmp_path, name, cause):
    result = run_koine("serve", "--ephemeral-ports", "--config", name, cwd=tmp_path)
    assert result.returncode == 1
    assert f"cannot read {name}: {cause}" in result.stderr


def test_a_file_saved_by_windows_is_read(start_broker):
    broker = start_broker(config='\ufeffvirtual_hosts = ["shop"]\r\n[limits]\r\nchannels = 7\r\n')
    with amqp_login(broker, virtual_host="shop") as connection:
        assert connection._impl.params.channel_max == 7


@pytest.mark.parametrize(("size", "limit"), [("2048", 2048), ('"2KiB"', 2048), ('"2 kb"', 2000)])
def test_a_size_may_have_a_unit(start_broker, size, limit):
    with amqp_login(start_broker(config=f"limits.message_size = {size}")) as connection:
        channel = connection.channel()
        channel.confirm_delivery()
        channel.basic_publish("", "anywhere", bytes(limit))
        with pytest.raises(pika.exceptions.ChannelClosedByBroker, match=f"max size {limit}"):
            channel.basic_publish("", "anywhere", bytes(limit + 1))


def test_a_relative_path_starts_at_the_file(tmp_path):
    (tmp_path / "etc").mkdir()
    (tmp_path / "etc/koine.toml").write_text('data_dir = "store"')
    broker = Broker(tmp_path, "--config", "etc/koine.toml")
    broker.data_dir = None
    broker.start()
    broker.stop()
    assert (tmp_path / "etc/store").is_dir()
    assert not (tmp_path / "store").exists()


def test_options_win_over_the_file(start_broker):
    config = 'data_dir = "unused"\nbind = "127.0.0.2"\n' + ALICE + "full_rights = true"
    broker = start_broker("--bind", "127.0.0.1", "--user", "alice:new", config=config)
    amqp_login(broker, "alice", "new").close()
    with pytest.raises(pika.exceptions.ProbableAuthenticationError):
        amqp_login(broker, "alice", "wonder")
    assert not (broker.directory / "unused").exists()


def test_the_example_in_the_documentation_is_served(start_broker, tmp_path):
    page = (Path(__file__).parents[2] / "docs/configuration.md").read_text()
    (tmp_path / "tls").mkdir()
    (tmp_path / "example.toml").write_text(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    command = (
        "openssl req -x509 -newkey ed25519 -noenc -subj /CN=koine -keyout koine.key -out koine.pem"
    )
    subprocess.run(command.split(), cwd=tmp_path / "tls", check=True, capture_output=True)
    (tmp_path / "tls/clients.pem").symlink_to("koine.pem")

    broker = start_broker("--config", tmp_path / "example.toml", "--bind", Broker.host)

    assert {"amqp", "amqps", "stomps"} <= broker.ports.keys()
    amqp_login(broker, "admin", "change me").close()
    with amqp_login(broker, "orders", "change me too", "shop") as connection:
        connection.channel().queue_declare("orders.new")
