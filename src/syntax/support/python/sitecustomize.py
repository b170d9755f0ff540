"""Python runs this first, under a suite that has a `run` of its own."""

from __future__ import annotations

import os
import sys


def is_running_tests() -> bool:
    """The tests may start the student's whole program, and that needs no help."""
    words = getattr(sys, "orig_argv", sys.argv)
    module = words[words.index("-m") + 1 :][:1] if sys.argv[0] == "-m" else []
    tests = [os.path.basename(path) for path in os.environ.get("GABARITO_TEST_FILES", "").splitlines()]
    started = {os.path.basename(sys.argv[0]), *module}
    return not started.isdisjoint([*tests, "pytest", "pytest-3", "py.test", "unittest"])


if "GABARITO_TESTS" in os.environ and is_running_tests():
    sys.path.insert(0, os.path.dirname(os.path.dirname(__file__)))
    from gabarito_missing import Lacks
    from gabarito_suite import SuiteImporter

    del sys.path[0]
    SuiteImporter(Lacks(is_collecting=False)).install()
