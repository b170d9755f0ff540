"""A pytest plugin that reports each test to the grader. It has no assertion: PYTEST_DONT_REWRITE."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator

import pytest
from gabarito_events import PLANTED, is_wanted, leave, tell
from gabarito_missing import Lacks
from gabarito_planted import is_rigged
from gabarito_suite import SuiteImporter

sys.path.append(os.getcwd())
lacks = Lacks(is_collecting=True)
importer = SuiteImporter(lacks)
importer.install()
files: list[str] = []
passed: set[str] = set()


def name_of(nodeid: str) -> str:
    """A suite of one file needs no file name."""
    if nodeid.endswith(PLANTED):
        return PLANTED
    return nodeid if len(files) > 1 else nodeid.partition("::")[2]


def summary_of(report: pytest.TestReport | pytest.CollectReport) -> str:
    marked = [line[1:].strip() for line in report.longreprtext.splitlines() if line.startswith("E ")]
    crash = getattr(report.longrepr, "reprcrash", None)
    if isinstance(report, pytest.TestReport) and crash is not None:
        return str(crash.message).partition("\n")[0]
    return marked[-1] if marked else ""


def pytest_configure(config: pytest.Config) -> None:
    names = [os.path.basename(path) for path in config.args]
    files.extend(name for name in names if name not in ("conftest.py", "__init__.py"))


def pytest_collectreport(report: pytest.CollectReport) -> None:
    if report.failed:
        tell("note", "", summary_of(report), report.longreprtext)


def planted() -> None:
    if not is_rigged(importer):
        pytest.fail(PLANTED, pytrace=False)


@pytest.hookimpl(hookwrapper=True)
def pytest_collection_modifyitems(session: pytest.Session, items: list[pytest.Item]) -> Iterator[None]:
    yield
    items[:] = [item for item in items if is_wanted(name_of(item.nodeid))]
    items.append(pytest.Function.from_parent(session, name=PLANTED, callobj=planted))
    lacks.is_collecting = False


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Iterator[None]:
    yield
    if lacking := lacks.of_test(getattr(item, "function", None)):
        tell("missing", name_of(item.nodeid), lacking)


def pytest_runtest_logstart(nodeid: str) -> None:
    tell("start", name_of(nodeid))


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    name = name_of(report.nodeid)
    if report.failed:
        tell("fail", name, summary_of(report), report.longreprtext)
    elif report.skipped:
        tell("skip", name)
    elif report.when == "call" and not hasattr(report, "context"):
        # With a context, it is only one subtest.
        passed.add(name)


def pytest_runtest_logfinish(nodeid: str) -> None:
    if name_of(nodeid) in passed:
        tell("pass", name_of(nodeid))


@pytest.hookimpl(trylast=True)
def pytest_unconfigure() -> None:
    if not lacks.is_collecting:
        leave()
