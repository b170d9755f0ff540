"""Runs the unittest tests of the files given as arguments, and reports each to the grader."""

from __future__ import annotations

import importlib
import os
import sys
import unittest
from collections.abc import Iterator

from gabarito_events import PLANTED, is_wanted, leave, tell
from gabarito_missing import Lacks
from gabarito_planted import is_rigged
from gabarito_suite import SuiteImporter
from gabarito_top_level import traceback_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def tell_error(event: str, name: str, error: BaseException) -> None:
    """With only the frames of the tests and of the program."""
    here = os.getcwd() + os.sep
    frames, words = traceback_of(error, here)
    summary = next((line for line in words.splitlines() if not line.startswith(" ")), "")
    tell(event, name, summary, ("".join(frames.format()) + words).replace(here, ""))


class Reporter(unittest.TestResult):
    def __init__(self, names: dict[str, str], lacks: Lacks) -> None:
        super().__init__()
        self.names, self.lacks = names, lacks
        self.current = ""

    def startTest(self, test: unittest.TestCase) -> None:
        self.lacks.used.clear()
        self.current = self.names.get(test.id(), "")
        tell("start", self.current)

    def stopTest(self, test: unittest.TestCase) -> None:
        if lacking := self.lacks.of_test(getattr(test, test.id().rpartition(".")[2], None)):
            tell("missing", self.current, lacking)
        self.current = ""

    def addSuccess(self, test: unittest.TestCase) -> None:
        tell("pass", self.current)

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        if self.current == PLANTED:
            return tell("fail", PLANTED)
        tell_error("fail" if self.current else "note", self.current, err[1])

    def addFailure(self, test: unittest.TestCase, err: Any) -> None:
        self.addError(test, err)

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err is not None:
            self.addError(test, err)

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        tell("skip", self.current)

    def addExpectedFailure(self, test: unittest.TestCase, err: Any) -> None:
        tell("skip", self.current)

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        tell("fail", self.current, "unexpected success")


def tests_in(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        yield from tests_in(test) if isinstance(test, unittest.TestSuite) else [test]


def main(paths: list[str]) -> None:
    sys.path[:0] = [os.path.abspath(os.path.dirname(path)) for path in paths] + [os.getcwd()]
    lacks = Lacks(is_collecting=True)
    importer = SuiteImporter(lacks)
    importer.install()

    class Planted(unittest.TestCase):
        def runTest(self) -> None:
            self.assertTrue(is_rigged(importer))

    modules = [os.path.splitext(os.path.basename(path))[0] for path in paths if not path.endswith("__init__.py")]
    tests: list[unittest.TestCase] = []
    for module in modules:
        try:
            tests.extend(tests_in(unittest.TestLoader().loadTestsFromModule(importlib.import_module(module))))
        except (Exception, SystemExit) as error:
            tell_error("note", "", error)
    # A suite of one file needs no module name.
    prefix = f"{modules[0]}." if len(modules) == 1 else ""
    names = {test.id(): test.id()[len(prefix) if test.id().startswith(prefix) else 0 :] for test in tests}
    wanted = [test for test in tests if is_wanted(names[test.id()])]
    lacks.is_collecting = False
    unittest.TestSuite([*wanted, Planted()]).run(Reporter({**names, Planted().id(): PLANTED}, lacks))


if __name__ == "__main__":
    main(sys.argv[1:])
    leave()
