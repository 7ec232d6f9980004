"""RQ, with its scheduler."""

import os
import sys
from datetime import timedelta

from redis import Redis
from rq import Queue, Retry, Worker


class ShortLivedClaims(Worker):
    """RQ would wait more than a minute before it gave up on a silent worker."""

    def get_heartbeat_ttl(self, job):
        return 2


queue = Queue(connection=Redis("127.0.0.1", int(os.environ["REDIS_PORT"])))
if sys.argv[1] == "work":
    worker = ShortLivedClaims([queue], connection=queue.connection, maintenance_interval=1)
    worker.work(with_scheduler=True)
else:
    for name, delay in (word.split("=") for word in sys.argv[2:]):
        if int(delay):
            queue.enqueue_in(timedelta(seconds=int(delay)), "diary.perform", name)
        else:
            queue.enqueue("diary.perform", name, retry=Retry(max=1))
