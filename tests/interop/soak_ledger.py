"""What a client of the soak was told, in files that outlast its being killed."""

import hashlib
import json
import time
from collections import defaultdict

from history import Event, Kind


class Ledger:
    """Each life of a client has a file of its own, because a kill can cut the last line short."""

    def __init__(self, directory, client, life, began):
        self._file = (directory / f"{client}.{life}").open("wb", buffering=0)
        self._began = began

    def note(self, kind, queue, body):
        """A body starts with its own name."""
        name = body.partition(b" ")[0].decode(errors="replace")
        seconds = round(time.monotonic() - self._began, 3)
        event = Event(kind, queue, name, hashlib.sha1(body).hexdigest(), seconds=seconds)
        self._file.write(json.dumps(event).encode() + b"\n")

    def close(self):
        self._file.close()


def read_ledgers(directory):
    """The events of all lives, by client."""
    events = defaultdict(list)
    for path in sorted(directory.iterdir()):
        *whole_lines, _ = path.read_bytes().split(b"\n")
        events[path.stem] += [
            Event(Kind(kind), *rest) for kind, *rest in map(json.loads, whole_lines)
        ]
    return events
