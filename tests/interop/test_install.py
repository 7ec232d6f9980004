"""Koine as a stranger gets it: from its Debian packages or `cmake --install`."""

import os
import re
import socket
import subprocess
import tomllib
from contextlib import closing
from pathlib import Path

import pytest

from broker import KOINE, PATIENCE_SECONDS, Broker, run_koine
from door_clients import Amqp, Kafka
from outside_project import REPOSITORY, build_project, output_of, pass_a_job

pytestmark = pytest.mark.timeout(600)


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    listed = output_of(REPOSITORY / "scripts/package", tmp_path_factory.mktemp("packages"))
    return {Path(it).name.partition("_")[0]: it for it in listed.splitlines()}


@pytest.fixture(scope="module")
def root(packages, tmp_path_factory):
    """A system of its own with both packages in it, so that this one gains no user or service."""
    folder = tmp_path_factory.mktemp("root")
    (folder / "var/lib/dpkg/updates").mkdir(parents=True)
    dpkg(folder, "--install", *packages.values())
    return folder


def dpkg(root, *arguments):
    forced = "--force-depends,not-root,script-chrootless,bad-path"
    return output_of("dpkg", f"--root={root}", f"--log={root}/dpkg.log", forced, *arguments)


def test_the_packaged_broker_passes_a_message_between_two_doors(root, tmp_path):
    broker = Broker(tmp_path, "--config", root / "etc/koine/koine.toml")
    broker.program = root / "usr/bin/koine"
    broker.start()
    with closing(broker), closing(Amqp(broker)) as amqp, closing(Kafka(broker)) as kafka:
        kafka.send(b"hello", {})
        amqp.listen()
        assert amqp.take()[0] == b"hello"


def test_the_packages_depend_on_what_this_machine_has(packages, tmp_path):
    for package in packages.values():
        depends = output_of("dpkg-deb", "--field", package, "Depends").strip()
        assert "libssl3" in depends
        output_of("dpkg-checkbuilddeps", "-I", "-d", depends, os.devnull)


def test_the_service_runs_the_packaged_program_on_the_packaged_settings(root):
    unit = (root / "usr/lib/systemd/system/koine.service").read_text()
    assert 'ExecStart="/usr/bin/koine" serve --config "/etc/koine/koine.toml"\n' in unit
    [state] = re.findall(r"^StateDirectory=(.*)", unit, re.MULTILINE)
    settings = tomllib.loads((root / "etc/koine/koine.toml").read_text())
    assert settings == {"data_dir": f"/var/lib/{state}", "bind": ["127.0.0.1"]}
    assert "/etc/koine/koine.toml" in dpkg(root, "--status", "koine")
    assert (root / "usr/bin/bmqtool").resolve() == root / "usr/bin/koine"


def test_the_package_makes_its_user_and_never_removes_the_data(root, tmp_path):
    tools = "adduser chgrp chmod deb-systemd-helper deb-systemd-invoke install rm systemctl"
    for name in tools.split():
        (tmp_path / name).write_text(f'#!/bin/sh\necho {name} "$@" >&3\n')
        (tmp_path / name).chmod(0o755)

    def calls(script, *arguments):
        command = [root / f"var/lib/dpkg/info/koine.{script}", *arguments]
        return output_of("/bin/sh", "-c", '"$@" 3>&1', "sh", *command, PATH=str(tmp_path))

    first, upgrade = calls("postinst", "configure"), calls("postinst", "configure", "0.0.1")
    assert re.search(r"^adduser .*--system .* koine$", first, re.MULTILINE)
    assert "install -d -o koine -g koine -m 0700 /var/lib/koine\n" in first
    assert "deb-systemd-helper enable koine.service\n" in first
    assert "chmod 0750 /etc/koine\n" in first
    assert "chmod" not in upgrade
    assert calls("prerm", "upgrade") == ""
    purge = calls("postrm", "purge")
    assert "deb-systemd-helper purge koine.service\n" in purge
    assert "/var/lib/koine" not in purge


def test_the_examples_in_the_packaged_settings_are_sound(start_broker, pems, tmp_path):
    text = (REPOSITORY / "packaging/koine.toml").read_text()
    hashed = run_koine("hash-password", cwd=tmp_path, stdin="secret").stdout.strip()
    text = re.sub(r"^#(?=\S)", "", text, flags=re.MULTILINE).replace('""', f'"{hashed}"')
    ports = start_broker(config=text.replace("/etc/koine/koine.", f"{pems}/broker.")).ports
    assert "amqps" in ports
    assert "pulsar_http" not in ports


@pytest.mark.parametrize("is_abstract", [False, True])
def test_systemd_is_told_once_the_broker_serves(tmp_path, monkeypatch, is_abstract):
    monkeypatch.chdir(tmp_path)
    name = f"\0koine-test-{os.getpid()}" if is_abstract else "notify"
    broker = Broker(tmp_path)
    broker.launcher = ["env", "NOTIFY_SOCKET=" + name.replace("\0", "@")]
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager, closing(broker):
        manager.bind(name)
        manager.settimeout(PATIENCE_SECONDS)
        broker.start()
        assert manager.recv(100) == b"READY=1"


def test_the_manual_page_has_every_command_and_no_fault(root, tmp_path):
    command = ["groff", "-man", "-ww", "-Tascii", "-P-cbou", root / "usr/share/man/man1/koine.1"]
    page = subprocess.run(command, capture_output=True, text=True, check=True)
    assert page.stderr == ""
    commands = re.findall(
        r"^  ([a-z][a-z-]*)  ", run_koine("--help", cwd=tmp_path).stdout, re.MULTILINE
    )
    assert len(commands) > 20
    assert [it for it in commands if f" koine {it}\n" not in page.stdout] == []
    assert "--data-dir DIR\n" in page.stdout
    assert r"'^orders\.'" in page.stdout


@pytest.mark.parametrize(
    ("words", "offers"),
    [
        (["se"], ["serve", "send"]),
        (["serve", "--data"], ["--data-dir"]),
        (["policies", "s"], ["show", "set"]),
        (["policies", "--vhost", "list", "set", "--backoff-j"], ["--backoff-jitter"]),
        (["serve", "--config", ""], []),
        (["work", "--", "--"], []),
        (["man"], []),
    ],
)
def test_bash_completes_commands_and_options(root, words, offers):
    script = """source "$1"; shift; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _koine "$1"; printf '%s\\n' "${COMPREPLY[@]}"
    """
    completions = root / "usr/share/bash-completion/completions/koine"
    shown = output_of("bash", "-c", script, "bash", completions, root / "usr/bin/koine", *words)
    assert shown.split() == offers


def test_a_project_finds_the_packaged_sdk(root, broker, tmp_path):
    program = build_project(
        tmp_path, "find_package(koine 0.1 REQUIRED)", f"-DCMAKE_PREFIX_PATH={root}/usr"
    )
    pass_a_job(program, broker, "kafka", "amqp")


def test_cmake_installs_under_any_prefix_and_keeps_the_settings(tmp_path):
    prefix = tmp_path / "a prefix"
    install = ["cmake", "--install", REPOSITORY / "build/release", "--prefix", prefix]
    output_of(*install)
    settings = prefix / "etc/koine/koine.toml"
    settings.write_text("# mine\n")
    output_of(*install)

    assert settings.read_text() == "# mine\n"
    unit = (prefix / "lib/systemd/system/koine.service").read_text()
    assert f'ExecStart="{prefix}/bin/koine" serve --config "{settings}"\n' in unit
    assert output_of(prefix / "bin/koine", "--version") == output_of(KOINE, "--version")


def test_cmake_installs_under_the_root_of_a_staging_folder(tmp_path):
    install = ["cmake", "--install", REPOSITORY / "build/release", "--prefix", "/"]
    output_of(*install, "--component", "broker", DESTDIR=str(tmp_path))
    unit = (tmp_path / "lib/systemd/system/koine.service").read_text()
    assert 'ExecStart="/bin/koine" serve --config "/etc/koine/koine.toml"\n' in unit


def test_an_idle_broker_has_not_loaded_what_only_clients_and_clusters_need(broker):
    mapped = Path(f"/proc/{broker.pid}/maps").read_text()
    assert "libcrypto" in mapped
    assert re.findall(r"libpq|libcurl|libgnutls|libkrb5", mapped) == []
