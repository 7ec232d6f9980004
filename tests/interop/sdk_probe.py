"""Gives orders to the C++ SDK, which runs as the program in tests/probe."""

import base64
import json
import os
import queue
import subprocess
import threading
import time
import uuid
from collections import defaultdict
from pathlib import Path

from broker import PATIENCE_SECONDS

PROBE = Path(
    os.environ.get("KOINE_PROBE", Path(__file__).parents[2] / "build/sanitize/koine_probe")
)
URN = "urn:babel:orders:created"


def envelope(data=None, *, urn=URN, queue="default", attempts=0, **more):
    """A job as another SDK would encode it."""
    meta = {"id": str(uuid.uuid4()), "queue": queue, "lang": "php", "schema_version": 1}
    meta["created_at"] = int(time.time() * 1000)
    job = {"job": urn, "trace_id": str(uuid.uuid4()), "data": data or {}, "meta": meta}
    text = json.dumps({**job, "attempts": attempts, **more}, ensure_ascii=False, separators=",:")
    return text.encode()


def in_base64(body):
    return base64.b64encode(body).decode()


class SdkError(Exception):
    """`kind` is that of a transport's fault, or `error` for what the public API throws."""

    def __init__(self, text, kind):
        super().__init__(text)
        self.kind = kind


class Probe:
    """One process. It runs one worker at a time, and any number of transports and producers."""

    def __init__(self, command=(PROBE,)):
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.warnings = []
        self._lock = threading.Lock()
        self._lines = defaultdict(queue.SimpleQueue)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        self._is_killed = False

    def __call__(self, op, **order):
        self.process.stdin.write(json.dumps({"op": op, **order}).encode() + b"\n")
        self.process.stdin.flush()
        # Longer than the SDK's own patience, so that its error is the one that is seen.
        answer = self.next("answer", timeout=3 * PATIENCE_SECONDS)
        if "error" in answer:
            raise SdkError(answer["error"], answer["kind"])
        return answer["reply"]

    def next(self, event, timeout=PATIENCE_SECONDS):
        """The next event of that name. Each has `at`, the monotonic time when it came."""
        deadline = time.monotonic() + timeout
        while True:
            is_alive = self._reader.is_alive()
            try:
                return self._queue(event).get(timeout=0.05)
            except queue.Empty:
                assert is_alive, f"the probe ended with {self.process.wait()}: {self.warnings}"
                assert time.monotonic() < deadline, f"no {event} came: {self.warnings}"

    def rest(self, event):
        """Those that have come and not been taken."""
        lines = self._queue(event)
        return [lines.get() for _ in range(lines.qsize())]

    def next_job(self):
        """The envelope that a handler was given, with `headers`, `is_replay` and `at` added."""
        event = self.next("job")
        return json.loads(event.pop("envelope")) | event

    def done(self):
        """Waits for the worker's end, and gives how many deliveries it took."""
        event = self.next("done")
        if "error" in event:
            raise SdkError(event["error"], "error")
        return event["deliveries"]

    def open(self, url):
        return Transport(self, self("open", url=url))

    def producer(self, url, **options):
        """Gives `publish(data, urn=URN, **options)`, which returns the job's id."""
        number = self("producer", url=url, **options)

        def publish(data, urn=URN, **options):
            return self("publish", producer=number, urn=urn, data=json.dumps(data), **options)

        return publish

    def kill(self):
        self._is_killed = True
        self.process.kill()
        self.process.wait()

    def close(self):
        """Fails unless it ends cleanly, which a sanitizer's report would prevent."""
        try:
            self.process.stdin.close()
            status = self.process.wait(PATIENCE_SECONDS * 2)
            assert self._is_killed or status == 0, f"the probe ended with {status}"
        finally:
            self.kill()
            self._reader.join()
            self.process.stdout.close()

    def _queue(self, event):
        with self._lock:
            return self._lines[event]

    def _read(self):
        for text in self.process.stdout:
            line = json.loads(text) | {"at": time.monotonic()}
            if (event := line.pop("event", "answer")) == "warning":
                self.warnings.append(line["text"])
            else:
                self._queue(event).put(line)


class Transport:
    """One of the SDK's transports, with nothing around it. A delivery is a dictionary."""

    def __init__(self, probe, number):
        self.probe = probe
        self.number = number
        self.traits = self("traits")

    def __call__(self, op, **order):
        return self.probe(op, transport=self.number, **order)

    def send(self, queue, *bodies, **parcel):
        """`parcel` may have `headers`, `key`, `delay_ms`, `version` and `is_repeat`."""
        self("send", queue=queue, parcels=[{"body": in_base64(it), **parcel} for it in bodies])

    def poll(self, queue, wait_ms=300, window=1):
        if delivery := self("receive", queue=queue, wait_ms=wait_ms, window=window):
            delivery["body"] = base64.b64decode(delivery["body"])
        return delivery

    def receive(self, queue, window=1):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (delivery := self.poll(queue, 1000, window)):
            assert time.monotonic() < deadline, f"nothing came from {queue}"
        return delivery

    def take(self, queue):
        """Receives one and acknowledges it."""
        delivery = self.receive(queue)
        self.acknowledge(delivery)
        return delivery

    def acknowledge(self, *deliveries):
        self("acknowledge", deliveries=[it["delivery"] for it in deliveries])

    def give_back(self, delivery):
        self("give_back", delivery=delivery["delivery"])

    def retry(self, queue, delivery, body, **parcel):
        self("retry", queue=queue, delivery=delivery["delivery"], body=in_base64(body), **parcel)

    def dead_letter(self, queue, delivery, body, **parcel):
        number = delivery["delivery"]
        self("dead_letter", queue=queue, delivery=number, body=in_base64(body), **parcel)

    def close(self):
        self("close")
