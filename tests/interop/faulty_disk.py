"""A broker whose disk a test can stall, fail or fill. See faulty_disk.c."""

import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
import redis


@pytest.fixture(scope="session")
def faulty_disk_library(tmp_path_factory):
    library = tmp_path_factory.mktemp("faulty-disk") / "faulty_disk.so"
    source = Path(__file__).with_name("faulty_disk.c")
    subprocess.run(
        ["gcc", "-Wall", "-Werror", "-shared", "-fPIC", "-o", library, source], check=True
    )
    return library


@pytest.fixture
def faults(tmp_path, faulty_disk_library, monkeypatch):
    """The directory whose files break the disk of each broker that is started from now on."""
    directory = tmp_path / "faults"
    directory.mkdir()
    monkeypatch.setenv("LD_PRELOAD", str(faulty_disk_library))
    monkeypatch.setenv("KOINE_TEST_FAULTS", str(directory))
    return directory


@contextmanager
def stalled(faults):
    (faults / "stall").touch()
    try:
        yield
    finally:
        (faults / "stall").unlink()


def fill_disk(broker, faults, queue):
    """Pushes to the queue until the broker has no more room."""
    with closing(redis.Redis(*broker.address("redis"))) as client:
        # A new broker has set its reserve aside once it takes a message.
        client.rpush(queue, "first")
        (faults / "full").touch()
        for _ in range(256):
            try:
                client.rpush(queue, bytes(2**20))
            except redis.OutOfMemoryError:
                return
    raise AssertionError("the disk never filled")
