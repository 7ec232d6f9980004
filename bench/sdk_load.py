"""The Python side of the SDK's workloads, on BabelQueue's published SDK. See sdk_load.cpp."""

import json
import sys
import time
from collections.abc import Callable

from babelqueue import BabelQueue, EnvelopeCodec

BATCH = 1000
URN = "urn:babel:orders:created"


class Meter:
    """Counts from the first tick, so that setting up is left out."""

    def __init__(self, length: float) -> None:
        self._length = length
        self._start = self._end = self._cpu_start = 0.0
        self._count = 0

    def tick(self, count: int) -> bool:
        """Whether there is time for more."""
        self._end = time.time()
        if self._start:
            self._count += count
        else:
            self._start, self._cpu_start = self._end, time.process_time()
        return self._end - self._start < self._length

    def report(self) -> dict[str, float]:
        seconds = self._end - self._start
        return {
            "seconds": seconds,
            "started_at_unix_ms": self._start * 1000,
            "messages_per_second": self._count / seconds,
            "cpu_seconds": time.process_time() - self._cpu_start,
        }


def repeat(meter: Meter, is_right: Callable[[], bool]) -> None:
    while meter.tick(BATCH):
        for _ in range(BATCH):
            if not is_right():
                sys.exit("the result is wrong")


def work(meter: Meter, url: str, queue: str) -> None:
    app = BabelQueue(url, queue=queue)

    def handle(data: dict[str, object], _meta: object) -> None:
        if "order_id" not in data:
            raise ValueError("the data is wrong")
        if not meter.tick(1):
            app.stop()

    app.register(URN, handle)
    app.consume(max_messages=sys.maxsize)
    app.transport.close()


def main(verb: str, seconds: str, *rest: str) -> None:
    meter = Meter(float(seconds))
    if verb == "work":
        work(meter, *rest)
    else:
        (body,) = rest
        job = EnvelopeCodec.decode(body)
        if verb == "encode":
            repeat(meter, lambda: EnvelopeCodec.encode(job) == body)
        else:
            repeat(meter, lambda: EnvelopeCodec.decode(body)["job"] == URN)
    print(json.dumps(meter.report()))


if __name__ == "__main__":
    main(*sys.argv[1:])
