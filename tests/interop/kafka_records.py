"""Builds and parses Kafka's record batches, of magic 2."""

import gzip
import io
import struct
import time
from typing import NamedTuple

import lz4.frame
import snappy
import zstandard
from kafka.record.util import calc_crc32c

CODECS = ["gzip", "snappy", "lz4", "zstd"]
LOG_APPEND_TIME, TRANSACTIONAL, CONTROL = 0x08, 0x10, 0x20
NO_PRODUCER = (-1, -1, -1)

# Base offset, length, leader epoch, magic, checksum; then the part that the checksum covers.
PREFIX = struct.Struct(">qiibI")
HEADER = struct.Struct(">hiqqqhii")


class Record(NamedTuple):
    value: bytes | None
    key: bytes | None = None
    headers: tuple[tuple[bytes, bytes | None], ...] = ()
    timestamp: int | None = None
    offset: int | None = None


class Batch(NamedTuple):
    attributes: int
    next_offset: int
    records: list[Record]


def now_ms():
    return time.time_ns() // 1_000_000


def xerial(data):
    """Snappy as the Java client frames it."""
    blocks = (snappy.compress(data[at : at + 32768]) for at in range(0, len(data), 32768))
    framed = b"".join(struct.pack(">i", len(block)) + block for block in blocks)
    return b"\x82SNAPPY\0" + struct.pack(">ii", 1, 1) + framed


COMPRESSORS = {
    None: (0, bytes),
    "gzip": (1, gzip.compress),
    "snappy": (2, snappy.compress),
    "xerial": (2, xerial),
    "lz4": (3, lambda data: lz4.frame.compress(data, block_linked=False)),
    "zstd": (4, zstandard.compress),
}


def uvarint(number):
    low, rest = number & 0x7F, number >> 7
    return bytes([low | 0x80]) + uvarint(rest) if rest else bytes([low])


def varint(number):
    return uvarint(2 * number if number >= 0 else -2 * number - 1)


def sized(data):
    return varint(-1) if data is None else varint(len(data)) + data


def encode_record(record, offset_delta=0, time_delta=0):
    fields = [b"\0", varint(time_delta), varint(offset_delta), sized(record.key)]
    fields += [sized(record.value), varint(len(record.headers))]
    fields += [sized(name) + sized(value) for name, value in record.headers]
    return sized(b"".join(fields))


def seal(payload, count=1, attributes=0, times=None, producer=NO_PRODUCER, last_delta=None):
    """A batch with a right length and checksum around any `payload`."""
    last_delta = count - 1 if last_delta is None else last_delta
    times = times or (now_ms(),) * 2
    covered = HEADER.pack(attributes, last_delta, *times, *producer, count) + payload
    return PREFIX.pack(0, len(covered) + 9, -1, 2, calc_crc32c(covered)) + covered


def batch(*records, codec=None, attributes=0, producer=NO_PRODUCER):
    """Each record is a `Record` or a value. `producer` is id, epoch and first sequence number."""
    records = [it if isinstance(it, Record) else Record(it) for it in records]
    now = now_ms()
    times = [now if it.timestamp is None else it.timestamp for it in records]
    payload = b"".join(encode_record(it, n, times[n] - times[0]) for n, it in enumerate(records))
    bits, compress = COMPRESSORS[codec]
    return seal(
        compress(payload), len(records), attributes | bits, (times[0], max(times)), producer
    )


class Reader(io.BytesIO):
    def exactly(self, size):
        data = self.read(size)
        assert len(data) == size, f"{size} bytes were promised and {len(data)} came"
        return data

    def unpack(self, layout):
        return struct.unpack(layout, self.exactly(struct.calcsize(layout)))

    def uvarint(self):
        [byte] = self.exactly(1)
        return byte if byte < 0x80 else byte & 0x7F | self.uvarint() << 7

    def varint(self):
        number = self.uvarint()
        return number >> 1 ^ -(number & 1)

    def sized(self):
        size = self.varint()
        return None if size == -1 else self.exactly(size)

    def expect_end(self):
        rest = self.read()
        assert not rest, f"left over: {rest!r}"


def _inflate(codec, payload):
    if codec == 2 and payload.startswith(b"\x82SNAPPY\0"):
        source, blocks = Reader(payload[16:]), []
        while size := source.read(4):
            blocks.append(snappy.decompress(source.exactly(int.from_bytes(size))))
        return b"".join(blocks)
    unzstd = zstandard.ZstdDecompressor().decompressobj().decompress
    return [bytes, gzip.decompress, snappy.decompress, lz4.frame.decompress, unzstd][codec](payload)


def _parse_batch(base_offset, covered):
    attributes, last_delta, first_time, max_time, *_, count = HEADER.unpack_from(covered)
    source = Reader(_inflate(attributes & 7, covered[HEADER.size :]))
    records = []
    for _ in range(count):
        fields = Reader(source.sized()[1:])
        # Clients add in 64 bits.
        timestamp = (first_time + fields.varint() + 2**63) % 2**64 - 2**63
        offset = base_offset + fields.varint()
        key, value = fields.sized(), fields.sized()
        headers = tuple((fields.sized(), fields.sized()) for _ in range(fields.varint()))
        fields.expect_end()
        assert offset <= base_offset + last_delta
        if attributes & LOG_APPEND_TIME:
            timestamp = max_time
        assert timestamp <= max_time
        records.append(Record(value, key, headers, timestamp, offset))
    source.expect_end()
    return Batch(attributes, base_offset + last_delta + 1, records)


def parse_batches(data):
    """Leaves out a last batch that is cut short, as Kafka's may be."""
    batches = []
    while len(data) >= PREFIX.size:
        base_offset, length, _, magic, checksum = PREFIX.unpack_from(data)
        if len(data) < 12 + length:
            break
        covered, data = data[PREFIX.size : 12 + length], data[12 + length :]
        assert (magic, checksum) == (2, calc_crc32c(covered))
        batches.append(_parse_batch(base_offset, covered))
    return batches


def records_of(partition):
    """The records in one partition of a Fetch response."""
    return [record for it in parse_batches(partition.records) for record in it.records]


def values(records):
    return [record.value for record in records]
