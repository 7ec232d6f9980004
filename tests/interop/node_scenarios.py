"""Lists and runs the scenarios of a script that uses scenario_runner.js."""

import subprocess
from pathlib import Path

from broker import PATIENCE_SECONDS


def run_node(script, *arguments):
    command = ["node", Path(__file__).with_name(script), *map(str, arguments)]
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=2 * PATIENCE_SECONDS, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def scenarios_of(script):
    names = run_node(script).split()
    assert names
    return names
