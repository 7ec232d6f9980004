"""Celery, with Redis as its broker and for its results."""

import os
import sys

from celery import Celery
from diary import perform

URL = f"redis://127.0.0.1:{os.environ['REDIS_PORT']}"
app = Celery("celery_jobs", broker=f"{URL}/0", backend=f"{URL}/1")
app.conf.task_acks_late = True
app.conf.broker_transport_options = {"visibility_timeout": 2, "unacked_mutex_expire": 1}


@app.task(name="job", autoretry_for=(RuntimeError,), default_retry_delay=0.1)
def job(name):
    return perform(name)


if sys.argv[1] == "work":
    app.worker_main(["worker", "--concurrency=1", "--without-mingle"])
else:
    results = {
        name: job.apply_async([name], countdown=int(delay) or None)
        for name, delay in (word.split("=") for word in sys.argv[2:])
    }
    results.pop("stuck", None)
    assert [result.get(timeout=30) for result in results.values()] == list(results)
