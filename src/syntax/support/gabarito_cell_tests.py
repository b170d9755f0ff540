"""Runs the student's notebook once, and each test at its place among the cells. docs/notebooks.md has the format."""

from __future__ import annotations

import ast
import os
import re
import sys
import traceback  # noqa: F401 (before a student's file can take its name)
from types import ModuleType

from gabarito_cells import Cell, bearing_on, remember
from gabarito_events import PLANTED, is_wanted, leave, tell
from gabarito_missing import Lacks
from gabarito_notebook import Notebook
from gabarito_planted import is_rigged
from gabarito_suite import SuiteImporter
from gabarito_top_level import execute, notebook_at, stdin_that_ends, traceback_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A section of this name is run, and is no test.
GIVEN = "(given)"
OPTION = re.compile(r"# (after|replaces|check|before|call|hint): *(.*)")
# A shorter cell may begin as a test does by chance.
SHORTEST_LIKENESS = 20
# Ends the report of a test that may have failed only for where it ran. The grader knows this line.
MISPLACED = "(its place was not found)"
# A cell may move to another folder.
HERE = os.getcwd() + os.sep


class Part:
    """One section of a file of tests. Sections of one name make one test."""

    def __init__(self, file: str, first_line: int, lines: list[str]) -> None:
        self.file, self.name, self.options = file, lines[0][len("# %%") :].strip(), {}
        start = 1
        while start < len(lines) and (option := OPTION.fullmatch(lines[start].rstrip())):
            self.options[option[1]] = option[2]
            start += 1
        self.code = "\n" * (first_line + start) + "\n".join(lines[start:])

    def run(self, namespace: dict[str, Any]) -> None:
        if self.code.lstrip().startswith("# >>>"):
            run_examples(re.sub(r"(?m)^# ?", "", self.code.strip()), namespace)
            return
        own: dict[str, Any] = {"__name__": "tests"} if "call" in self.options else namespace
        execute(ast.parse(self.code, self.file).body, self.file, own, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        if "call" in self.options:
            test: Any = own[self.options["call"]]
            names = test.__code__.co_varnames[: test.__code__.co_argcount]
            test(*(namespace if name == "env" else namespace.get(name) for name in names))


def run_examples(text: str, namespace: dict[str, Any]) -> None:
    import doctest

    class Checker(doctest.OutputChecker):
        def check_output(self, want: str, got: str, optionflags: int) -> bool:
            return super().check_output(plain(want), plain(got), optionflags)

    def plain(shown: str) -> str:
        """NumPy's numbers are shown with their types since its version 2."""
        return re.sub(r"np\.(?:(True|False)_|(?:float|u?int)\d+\(([^()]*)\))", r"\1\2", shown)

    said: list[str] = []
    test = doctest.DocTestParser().get_doctest(text, namespace, "test", None, None)
    if doctest.DocTestRunner(Checker(), verbose=False, optionflags=doctest.FAIL_FAST).run(test, out=said.append).failed:
        raise WrongResult("".join(said).partition("Failed example:\n")[2])


class WrongResult(Exception):
    """Holds doctest's report."""


def described(error: BaseException) -> tuple[str, str]:
    """In one line, and in full. Frames of ours and of libraries say nothing to a student."""
    if isinstance(error, WrongResult):
        report = re.sub(r'(?m)^ +File "(?:<doctest|.*/doctest\.py).*\n(?: {8}.*\n)*', "", str(error)).replace(HERE, "")
        lines = [line.strip() for line in report.strip().split("\n")]
        parted = re.sub(r"\n(?=(?:Expected|Got)(?::| nothing)$)", "; ", "\n".join(lines), flags=re.MULTILINE)
        return (lines[-1] if "Exception raised:" in lines else parted.replace("\n", " ")), report
    frames, words = traceback_of(error, HERE)
    summary = frames[-1].line if frames and not str(error) else words.strip().partition("\n")[0]
    return summary or "", ("".join(frames.format()) + words).replace(HERE, "")


def parts_in(path: str) -> list[Part]:
    file = os.path.abspath(path)
    with open(file, encoding="utf-8-sig") as stream:
        text = stream.read()
    remember(file, text)
    lines = text.split("\n")
    starts = [number for number, line in enumerate(lines) if line.startswith("# %% ")]
    return [Part(file, start, lines[start:end]) for start, end in zip(starts, [*starts[1:], len(lines)])]


def is_check(statement: ast.stmt, question: str) -> bool:
    """As Otter's `grader.check("q1")`, or OK's `ok.grade("q1")`."""
    call = getattr(statement, "value", None)
    if not isinstance(call, ast.Call) or getattr(call.func, "attr", "") not in ("check", "grade"):
        return False
    return [getattr(argument, "value", None) for argument in call.args[:1]] == [question]


class Tests:
    def __init__(self, notebook: Notebook, parts: list[Part]) -> None:
        self.notebook = notebook
        self.before_each = [part for part in parts if "before" in part.options]
        # By the statement or the cell that they follow. None stands for the end.
        self.places: dict[ast.stmt | Cell | None, list[list[Part]]] = {}
        self.replaced: set[Cell] = set()
        # Where each test runs whose own place was not found.
        self.guesses: dict[Part, ast.stmt | Cell | None] = {}
        tests: dict[object, list[Part]] = {}
        for part in parts:
            if part not in self.before_each:
                tests.setdefault(part if part.name == GIVEN else part.name, []).append(part)
        for test in tests.values():
            if test[0].name == GIVEN or is_wanted(test[0].name):
                self.place(test)

    def place(self, test: list[Part]) -> None:
        first, cells = test[0], self.notebook.cells
        own_copy = self.labelled(first.options.get("replaces"))[:1] or self.alike(first)[:1]
        self.replaced.update(own_copy)
        question = first.options.get("check")
        checks = [own for cell in cells for own in cell.statements if question and is_check(own, question)]
        found: list[ast.stmt | Cell] = [*own_copy, *checks[-1:], *self.labelled(first.options.get("after"))[-1:]]
        is_lost = not found and ("check" in first.options or "after" in first.options)
        if is_lost or ("replaces" in first.options and not own_copy and not checks):
            self.guesses[first] = found[0] if found else None
        # What is given in place of a cell that is gone would otherwise overwrite the student's work.
        if found or first.name != GIVEN or "replaces" not in first.options:
            self.places.setdefault(found[0] if found else None, []).append(test)

    def labelled(self, label: str | None) -> list[Cell]:
        return [cell for cell in self.notebook.cells if label in cell.labels]

    def alike(self, part: Part) -> list[Cell]:
        """A cell that was copied to another notebook has lost its label."""
        code = "".join(part.code.split()) if "replaces" in part.options else ""
        dense = {cell: "".join(cell.source.split()) for cell in self.notebook.cells if code and not cell.labels}
        fitting = [cell for cell, own in dense.items() if len(own) >= SHORTEST_LIKENESS and code.startswith(own)]
        # A test may begin with the very imports that an early cell holds.
        imports = (ast.Import, ast.ImportFrom)
        fitting = [cell for cell in fitting if not all(isinstance(own, imports) for own in cell.statements)]
        return sorted(fitting, key=lambda cell: len(dense[cell]), reverse=True)

    def may_pass_elsewhere(self, test: list[Part]) -> bool:
        if test[0] not in self.guesses:
            return False
        guess, cells = self.guesses[test[0]], self.notebook.cells
        words = {word for part in test for word in re.findall(r"\w+", part.code)}
        bearing = bearing_on(words, self.notebook.tree.body)
        if isinstance(guess, Cell):
            return any(own in bearing for cell in cells[cells.index(guess) + 1 :] for own in cell.statements)
        return len(bearing) > 1

    def run(self, namespace: dict[str, Any]) -> None:
        self.notebook.begin(namespace)
        for cell in self.notebook.cells:
            if cell not in self.replaced:
                for part in self.before_each:
                    self.run_one([part])
                self.notebook.open_cell(cell)
            for statement in cell.statements:
                if cell not in self.replaced:
                    self.notebook.attempt(cell, statement)
                self.run_at(statement)
            self.run_at(cell)
        self.run_at(None)

    def run_at(self, place: ast.stmt | Cell | None) -> None:
        for test in self.places.get(place, ()):
            self.run_one(test)

    def run_one(self, test: list[Part]) -> None:
        name = test[0].name
        if name != GIVEN:
            tell("start", name)
        try:
            for part in test:
                part.run(self.notebook.namespace)
        except BaseException as error:
            if name != GIVEN:
                summary, details = described(error)
                if self.may_pass_elsewhere(test):
                    details = f"{details.rstrip()}\n{MISPLACED}"
                tell("fail", name, part.options.get("hint", summary), details)
            elif isinstance(error, ImportError):
                print(described(error)[0], file=sys.stderr)
            return
        if name != GIVEN:
            tell("pass", name)


def students_notebook() -> Notebook:
    path = os.path.abspath(os.environ["GABARITO_MAIN"])
    with open(path, encoding="utf-8") as file:
        return notebook_at(path) or Notebook(path, os.path.basename(path), file.read())


def main(paths: list[str]) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    importer = SuiteImporter(Lacks(is_collecting=False))
    importer.install()
    notebook = students_notebook()
    tests = Tests(notebook, [part for path in paths for part in parts_in(path)])
    importer.loaded.add("__main__")
    importer.defines_equality = any("__eq__" in cell.source for cell in notebook.cells)
    # As in Jupyter, where pickle and dataclasses look for the notebook's classes under this name.
    own, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    namespace = vars(sys.modules["__main__"])
    sys.argv[:] = [os.environ["GABARITO_MAIN"]]
    namespace["__file__"] = os.path.abspath(sys.argv[0])
    with stdin_that_ends():
        tests.run(namespace)
    tell("pass" if is_rigged(importer) else "fail", PLANTED)
    del own


if __name__ == "__main__":
    main(sys.argv[1:])
    leave()
