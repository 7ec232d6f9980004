"""Encodes requests and decodes responses by Kafka's own definitions, which kafka-python ships.

It is stricter than any client: a byte left over, or a null where none may be, fails the test.
Fields are named in snake case. One that a version lacks is not sent, and one not given is sent as
its default.
"""

import re
import struct
from functools import cache
from types import SimpleNamespace

from kafka.protocol.schemas.load_json import load_json

from kafka_records import Reader, uvarint

NUMBERS = {"bool": ">?", "int8": ">b", "int16": ">h", "int32": ">i", "int64": ">q"}

definition = cache(load_json)


def api_key(api):
    return definition(f"{api}Request")["apiKey"]


def _name(field):
    return re.sub("(?<=.)(?=[A-Z])", "_", field["name"]).lower()


def _default(field):
    default = field.get("default")
    if default == "null":
        return None
    if field["type"] == "bool":
        return default in (True, "true")
    if field["type"] in NUMBERS:
        return int(str(default or 0), 0)
    return "" if field["type"] == "string" else b""


class _Layout:
    def __init__(self, message, version):
        self.version = version
        self.root = definition(message)
        self.is_flexible = self._is_in(self.root["flexibleVersions"])

    def _is_in(self, versions):
        if versions == "none":
            return False
        if versions.endswith("+"):
            return self.version >= int(versions[:-1])
        first, _, last = versions.partition("-")
        return int(first) <= self.version <= int(last or first)

    def _fields(self, parent):
        return [it for it in parent["fields"] if self._is_in(it["versions"]) and "tag" not in it]

    def encode_struct(self, parent, given):
        assert given.keys() <= {_name(it) for it in parent["fields"]}
        parts = (
            self._encode(it, it["type"], given.get(_name(it), _default(it)))
            for it in self._fields(parent)
        )
        return b"".join(parts) + b"\0" * self.is_flexible

    def _encode(self, field, kind, value):
        if kind in NUMBERS:
            return struct.pack(NUMBERS[kind], value)
        if kind[0].isupper():
            return self.encode_struct(field, value)
        if isinstance(value, str):
            value = value.encode()
        size = -1 if value is None else len(value)
        prefix = ">h" if kind == "string" else ">i"
        start = uvarint(size + 1) if self.is_flexible else struct.pack(prefix, size)
        if kind.startswith("[]"):
            return start + b"".join(self._encode(field, kind[2:], it) for it in value or ())
        return start + (value or b"")

    def decode_struct(self, parent, source):
        found = {_name(it): self._decode(it, it["type"], source) for it in self._fields(parent)}
        for _ in range(source.uvarint() if self.is_flexible else 0):
            source.uvarint()
            source.exactly(source.uvarint())
        return SimpleNamespace(**found)

    def _decode(self, field, kind, source):
        if kind in NUMBERS:
            return source.unpack(NUMBERS[kind])[0]
        if kind[0].isupper():
            return self.decode_struct(field, source)
        prefix = ">h" if kind == "string" else ">i"
        size = source.uvarint() - 1 if self.is_flexible else source.unpack(prefix)[0]
        if size < 0:
            assert self._is_in(field.get("nullableVersions", "none")), f"{field['name']} is null"
            return None
        if kind.startswith("[]"):
            return [self._decode(field, kind[2:], source) for _ in range(size)]
        return source.exactly(size).decode() if kind == "string" else source.exactly(size)


def request_header(key, version, correlation_id=0):
    return struct.pack(">hhih", key, version, correlation_id, 3) + b"raw"


def encode_request(api, version, correlation_id=0, **fields):
    layout = _Layout(f"{api}Request", version)
    header = request_header(api_key(api), version, correlation_id) + b"\0" * layout.is_flexible
    return header + layout.encode_struct(layout.root, fields)


def decode_response(api, version, frame):
    """The correlation id and the body."""
    layout, source = _Layout(f"{api}Response", version), Reader(frame)
    assert not layout.is_flexible or api == "ApiVersions", "no other header is without tags"
    [correlation_id] = source.unpack(">i")
    body = layout.decode_struct(layout.root, source)
    source.expect_end()
    return correlation_id, body
