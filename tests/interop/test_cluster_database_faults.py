"""Each fault of the database once, under recorded traffic."""

from fault_rig import FAULTS
from fault_run import assert_promises_hold


def test_no_promise_is_broken_by_faults_of_the_database(tmp_path):
    assert_promises_hold(tmp_path, [it for it in FAULTS if "owner" not in it.__name__])
