"""The Celery application that both the worker and its test load."""

import time

from celery import Celery

app = Celery("celery_tasks", backend="rpc://")


@app.task
def add(left, right):
    return left + right


@app.task
def clock():
    return time.time()


@app.task(bind=True, max_retries=2, default_retry_delay=0.05)
def succeed_after(task, failures):
    if task.request.retries < failures:
        raise task.retry(exc=ValueError("not yet"))
    return task.request.retries
