"""A real Celery worker with its default settings."""

import subprocess
import sys
import time
from pathlib import Path

import pytest

from broker import PATIENCE_SECONDS
from celery_tasks import add, app, clock, succeed_after


@pytest.fixture
def worker(broker):
    """The name of a worker that serves `app` through `broker`."""
    host, port = broker.address("amqp")
    app.conf.broker_url = url = f"amqp://guest:guest@{host}:{port}//"
    name = "worker@koine"
    celery = [sys.executable, "-m", "celery", "--app=celery_tasks", f"--broker={url}"]
    command = [*celery, "worker", "--concurrency=2", f"--hostname={name}"]
    with subprocess.Popen(command, cwd=Path(__file__).parent) as process:
        try:
            yield name
            app.close()
        finally:
            process.terminate()
    assert process.returncode == 0


def test_results_retries_countdown_and_remote_control(worker):
    results = [add.delay(number, 1) for number in range(20)]
    assert [result.get(PATIENCE_SECONDS) for result in results] == list(range(1, 21))

    assert succeed_after.delay(2).get(PATIENCE_SECONDS) == 2
    with pytest.raises(ValueError, match="not yet"):
        succeed_after.delay(3).get(PATIENCE_SECONDS)

    sent_at = time.time()
    assert clock.apply_async(countdown=0.5).get(PATIENCE_SECONDS) >= sent_at + 0.5

    assert app.control.ping([worker], PATIENCE_SECONDS) == [{worker: {"ok": "pong"}}]
