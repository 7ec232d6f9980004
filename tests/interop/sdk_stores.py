"""The databases that the SDK's stores are tested on, and the files of a schema registry."""

import json
import sqlite3
import uuid
from contextlib import closing
from dataclasses import dataclass

import pytest

from postgres_server import Postgres, psql
from sdk_brokers import door_url
from sdk_probe import URN, in_base64

KEY = bytes(range(32))
PERSON = {
    "type": "object",
    "properties": {
        "order_id": {"type": "integer", "minimum": 1},
        "email": {"type": "string", "minLength": 3, "x-gdpr-sensitive": "email"},
    },
}


def write_registry(directory, schema):
    """Gives the path of a registry in which `URN` has that schema."""
    (directory / "order.json").write_text(json.dumps(schema))
    registry = directory / "registry.json"
    registry.write_text(json.dumps({"schemas": [{"urn": URN, "schema": "order.json"}]}))
    return str(registry)


def encrypting(directory):
    """The options with which a job's `email` is encrypted."""
    return {"schemas": write_registry(directory, PERSON), "key": in_base64(KEY)}


@dataclass(frozen=True)
class Database:
    kind: str
    url: str

    def __call__(self, statement):
        """Runs it in a session of its own, and gives its rows as tuples of text."""
        if self.kind == "postgresql":
            return psql(self.url, statement)
        with closing(sqlite3.connect(self.url.removeprefix("sqlite://"), timeout=30)) as db, db:
            rows = db.execute(statement).fetchall()
        return [tuple("" if it is None else str(it) for it in row) for row in rows]


def new_database(kind, request):
    if kind == "postgresql":
        return Database(kind, request.getfixturevalue("postgres").new_schema())
    return Database(kind, f"sqlite://{request.getfixturevalue('tmp_path')}/{uuid.uuid4()}.db")


@pytest.fixture(scope="session")
def postgres():
    with closing(Postgres(fsync="off")) as server:
        server.start()
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    """An empty one."""
    return new_database(request.param, request)


@pytest.fixture(params=["memory", "redis", "sqlite", "postgresql"])
def store_url(request):
    """That of an empty idempotency store."""
    if request.param == "memory":
        return "memory://"
    if request.param == "redis":
        return door_url(request.getfixturevalue("broker"), "redis")
    return new_database(request.param, request).url
