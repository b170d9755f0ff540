"""A student's file whose functions a case's code or a driver calls."""

from __future__ import annotations

import ast
import contextlib
import os
import sys

from gabarito_imports import Importer, folders_above
from gabarito_top_level import DEFINITIONS, TopLevel, outside_definitions, parse, traceback_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    Namespace = dict[str, object]
TERMINAL = os.dup(0) if os.isatty(0) else None
if TERMINAL is not None:
    # Typed lines cannot be put back, so an import that reads gets a blank one.
    import tempfile

    with tempfile.TemporaryFile(buffering=0) as blank:
        blank.write(b"\n")
        blank.seek(0)
        os.dup2(blank.fileno(), 0)
STDIN = os.dup(0)


class Output:
    """The real stdout, kept from whatever else prints."""

    def __init__(self) -> None:
        self.descriptor = os.dup(1)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

    def line(self, text: str) -> None:
        with open(self.descriptor, "wb", closefd=False) as stream:
            stream.write(text.encode(errors="backslashreplace") + b"\n")

    def give_back(self) -> None:
        sys.stdout.flush()
        os.dup2(self.descriptor, 1)


class Student:
    def __init__(self, path: str, marked: list[str], given: Namespace) -> None:
        self.path, self.marked, self.given = path, marked, given
        self.top_level = TopLevel(path)
        self.defined = {node.name for node in outside_definitions(self.top_level.tree) if isinstance(node, DEFINITIONS)}
        self.folders = folders_above(path)

    def bound(self) -> set[str]:
        """The names that the file gives a value, with those that it takes from its own modules by `import *`."""
        names: set[str] = set()
        paths = [self.path]
        for path in paths:
            for node in outside_definitions(parse(path)):
                if isinstance(node, DEFINITIONS):
                    names.add(node.name)
                elif isinstance(node, ast.alias):
                    names.add(node.asname or node.name)
                elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                    names.add(node.id)
                elif isinstance(node, ast.ImportFrom) and node.module and node.names[0].name == "*":
                    file = node.module.replace(".", "/") + ".py"
                    found = [os.path.join(folder, file) for folder in self.folders]
                    paths.extend(other for other in found if os.path.isfile(other) and other not in paths)
        return names

    def load(self, supplied: Namespace) -> Namespace:
        """Imports the file. It and its own modules get the `supplied` functions in place of theirs."""

        def run(module: ModuleType) -> None:
            namespace, path = vars(module), str(module.__file__)
            namespace.update(self.given, **supplied)
            top_level = self.top_level if path == self.path else TopLevel(path)
            top_level.run(namespace, "main" in self.marked)
            namespace.update({name: value for name, value in self.given.items() if callable(value)}, **supplied)

        sys.argv, sys.path[0] = [self.path], self.folders[0]
        importer = Importer(self.folders, self.folders[-1:], run)
        importer.install()
        return vars(importer.load(self.path))

    def reads_stdin_when_imported(self) -> bool:
        reopened: list[bool] = []
        sys.addaudithook(lambda event, details: reopened.append(event == "open" and details[0] == "/dev/stdin"))
        # Most programs fail on this empty input. Whether they read it is the question.
        with contextlib.suppress(Exception):
            self.load({})
        return any(reopened) or has_read_input() or self.top_level.has_read


def has_read_input() -> bool:
    return os.lseek(STDIN, 0, os.SEEK_CUR) > 0


def rewind_stdin() -> None:
    """The import may have read it, closed it or replaced it, and may have kept a way to the old one."""
    os.dup2(STDIN, 0)
    for stream in (sys.stdin, sys.__stdin__):
        with contextlib.suppress(Exception):
            stream.seek(0)  # type: ignore[union-attr]
    os.lseek(0, 0, os.SEEK_SET)
    try:
        sys.stdin = sys.__stdin__
        sys.stdin.seek(0)  # type: ignore[union-attr]
    except (OSError, ValueError):
        sys.stdin = os.fdopen(0, encoding="utf-8", closefd=False)
    if TERMINAL is not None:
        os.dup2(TERMINAL, 0)
        sys.stdin = os.fdopen(0, encoding="utf-8", closefd=False)


def print_traceback(error: BaseException, *starts: str) -> None:
    """Only the frames in files whose names start so."""
    frames, words = traceback_of(error, *starts)
    print("Traceback (most recent call last):\n", *frames.format(), words, sep="", end="", file=sys.stderr)
