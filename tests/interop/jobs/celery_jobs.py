"""Celery: over SQS if SQS_PORT is set, else with Redis as its broker and for its results."""

import os
import sys

from celery import Celery
from diary import perform

if port := os.environ.get("SQS_PORT"):
    app = Celery("celery_jobs", broker=f"sqs://dummy-key:dummy-secret@127.0.0.1:{port}")
    app.conf.broker_transport_options = {"visibility_timeout": 2, "is_secure": False}
else:
    url = f"redis://127.0.0.1:{os.environ['REDIS_PORT']}"
    app = Celery("celery_jobs", broker=f"{url}/0", backend=f"{url}/1")
    app.conf.broker_transport_options = {"visibility_timeout": 2, "unacked_mutex_expire": 1}
app.conf.task_acks_late = True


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
    if "SQS_PORT" not in os.environ:
        assert [result.get(timeout=30) for result in results.values()] == list(results)
