"""Checks of our own with Laravel's Redis queue and its worker."""

import subprocess

from broker import Broker
from installing import HERE, require_packages, say
from job_library import JobLibrary
from suite import Suite, Tally

CHECKS = (JobLibrary.check_retry, JobLibrary.check_delay, JobLibrary.check_killed_worker)


def install() -> None:
    require_packages("php-cli", "php-laravel-framework", "php-redis")


def run(broker: Broker) -> Tally:
    tally = Tally()
    for check in CHECKS:
        directory = broker.directory / check.__name__
        directory.mkdir()
        broker.data_dir = directory / "data"
        broker.restart()
        environment = {"REDIS_PORT": str(broker.ports["redis"])}
        library = JobLibrary(["php", HERE / "laravel/jobs.php"], environment, directory)
        try:
            check(library)
            tally.passed.append(check.__name__)
        except (AssertionError, subprocess.SubprocessError) as error:
            say(f"{check.__name__}: {error}")
            tally.failed.append(check.__name__)
    return tally


SUITE = Suite(
    "laravel",
    "Debian's Laravel with phpredis, our checks: a retry, a delayed job and a killed worker",
    bar=len(CHECKS),
    install=install,
    run=run,
)
