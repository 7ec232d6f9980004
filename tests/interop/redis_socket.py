"""A Redis client that hides nothing of the replies, and a real redis-server to compare with."""

import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from broker import HOST, PATIENCE_SECONDS, wait_until


@dataclass(frozen=True)
class Marked:
    """A reply other than an integer, a bulk string or an array, with its marker: `-ERR no`."""

    text: str
    items: list | None = None


OK = Marked("+OK")
NULL = Marked("$-1")
NULL_ARRAY = Marked("*-1")

# As Laravel does, it removes the jobs before it has stored them.
MOVE_DUE_JOBS = """
    local jobs = redis.call('ZRANGE', 'due', 0, -1)
    redis.call('DEL', 'due')
    for _, job in ipairs(jobs) do redis.call('RPUSH', 'jobs', job) end
    return #jobs
"""


class RedisSocket:
    def __init__(self, address: tuple[str, int]) -> None:
        self.socket = socket.create_connection(address, PATIENCE_SECONDS)
        self._input = self.socket.makefile("rb")

    def close(self) -> None:
        self._input.close()
        self.socket.close()

    def __call__(self, *words):
        self.send(words)
        return self.read()

    def send(self, *requests) -> None:
        """In one write."""
        parts = []
        for request in requests:
            words = [word if isinstance(word, bytes) else str(word).encode() for word in request]
            parts += [b"*%d\r\n" % len(words), *(b"$%d\r\n%s\r\n" % (len(w), w) for w in words)]
        self.socket.sendall(b"".join(parts))

    def pipeline(self, *requests) -> list:
        self.send(*requests)
        return [self.read() for _ in requests]

    def block(self, *words) -> None:
        """Returns once the server has read a command that it will not answer yet."""
        # Behind a write, because a new broker puts writes off until its journal has made room.
        self.send(["DEL", "no such key"], words)
        assert self.read() == 0

    def error(self, *words) -> str:
        """Fails unless the command does."""
        reply = self(*words)
        assert isinstance(reply, Marked), reply
        assert reply.text.startswith("-"), reply
        return reply.text[1:]

    def read(self):
        line = self._input.readline()
        if not line.endswith(b"\r\n"):
            raise ConnectionError("the server closed the connection")
        text = line[:-2].decode("latin-1")
        if text[0] not in ":$=*~%>" or text in (NULL.text, NULL_ARRAY.text):
            return Marked(text)
        marker, number = text[0], int(text[1:])
        if marker == ":":
            return number
        if marker in "$=":
            content = self._input.read(number + 2)[:-2]
            return content if marker == "$" else Marked(marker, [content])
        items = [self.read() for _ in range(2 * number if marker == "%" else number)]
        return items if marker == "*" else Marked(marker, items)


@contextmanager
def real_redis(directory: Path) -> Iterator[tuple[str, int]]:
    """Its address."""
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    log = directory / "redis.log"
    log.touch()
    options = ["--bind", HOST, "--port", str(port), "--logfile", log, "--save", ""]
    # Debian's redis-server is a link to this program, in a package that also starts a service.
    command, program = ["redis-server", *options], "redis-check-rdb"
    with subprocess.Popen(command, executable=program, cwd=directory) as server:
        try:
            wait_until(lambda: "ready to accept" in log.read_text().lower(), "redis-server")
            yield HOST, port
        finally:
            server.kill()
