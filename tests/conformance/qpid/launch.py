"""Starts Qpid's test runner, with none of its files changed. This runs on Python 2.7.

usage: launch.py RUNNER shipped|0-8|query [the runner's arguments]
"""

import os
import runpy
import sys
import types

import qpid.client
import qpid.spec08
import qpid.specs_config

QUERY_METHODS = os.path.join(os.path.dirname(os.path.abspath(__file__)), "query_methods.xml")


def stand_in_for_management_libraries():
    """The suite imports these, but only its 0-10 tests use them."""
    for name in ("qmf", "qmf.console", "qpidtoollibs", "qpidtoollibs.broker"):
        module = sys.modules[name] = types.ModuleType(name)
        module.BrokerAgent = module.EventHelper = object


runner, variant = sys.argv[1:3]
stand_in_for_management_libraries()
if variant == "0-8":
    # Even the module named after 0-8 connects with the 0-9 specification.
    qpid.specs_config.amqp_spec_0_9 = qpid.specs_config.amqp_spec_0_8
elif variant == "query":
    qpid.client.load = lambda specification: qpid.spec08.load(specification, QUERY_METHODS)
sys.argv = [runner] + sys.argv[3:]  # noqa: RUF005 (Python 2 cannot unpack into a list)
runpy.run_path(runner, run_name="__main__")
