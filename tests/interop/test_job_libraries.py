"""Real workers of the job libraries that run over Redis or SQS."""

import sys
from pathlib import Path

import pytest

from job_library import JobLibrary

JOBS = Path(__file__).parent / "jobs"
PROGRAMS = {
    "celery-redis": [sys.executable, JOBS / "celery_jobs.py"],
    "celery-sqs": [sys.executable, JOBS / "celery_jobs.py"],
    "rq-redis": [sys.executable, JOBS / "rq_jobs.py"],
    "dramatiq-redis": [sys.executable, JOBS / "dramatiq_jobs.py"],
    "bullmq-redis": ["node", JOBS / "bullmq_jobs.js"],
}


@pytest.fixture(params=PROGRAMS)
def library(request, broker, tmp_path):
    door = request.param.split("-")[1]
    environment = {f"{door.upper()}_PORT": str(broker.ports[door])}
    return JobLibrary(PROGRAMS[request.param], environment, tmp_path)


def test_a_failed_job_is_retried(library):
    library.check_retry()


def test_a_delayed_job_waits(library):
    library.check_delay()


def test_the_job_of_a_killed_worker_goes_to_the_next(library):
    library.check_killed_worker()
