"""Runs the program in tests/contract with the servers that it needs."""

import os
import subprocess
from contextlib import closing
from pathlib import Path

from postgres_server import Postgres, psql

CONTRACT = Path(
    os.environ.get("KOINE_CONTRACT", Path(__file__).parents[2] / "build/sanitize/koine_contract")
)


def test_both_journals_keep_the_contract(postgres):
    settings = {"synchronous_standby_names": "absent", "synchronous_commit": "local"}
    with closing(Postgres(**settings)) as server:
        server.start()
        login = server.new_login()
        psql(server.url(), f"GRANT CREATE ON DATABASE postgres TO {login.partition(':')[0]}")
        urls = {"KOINE_POSTGRES": server.tcp_url(login), "KOINE_POSTGRES_NO_FSYNC": postgres.url()}

        ran = subprocess.run(
            [CONTRACT, "--gtest_brief=1"], env=os.environ | urls, timeout=300, check=False
        )

    assert ran.returncode == 0
