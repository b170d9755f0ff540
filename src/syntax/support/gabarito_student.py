"""Imports a student's file for its definitions, whatever else it does at the top level."""

from __future__ import annotations
import __future__

import ast
import contextlib
import os
import sys
from collections.abc import Iterator

TYPE_CHECKING = False
if TYPE_CHECKING:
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
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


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


def parse(path: str) -> ast.Module:
    with open(path, encoding="utf-8") as file:
        return ast.parse(file.read(), path)


def execute(statements: list[ast.stmt], path: str, namespace: Namespace, flags: int = 0) -> int:
    """Returns the compiler flags, which carry `from __future__` on to later statements."""
    code = compile(ast.Module(statements, []), path, "exec", flags, dont_inherit=True)
    exec(code, namespace)
    return int(code.co_flags & __future__.annotations.compiler_flag)


def outside_definitions(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, (*DEFINITIONS, ast.Lambda)):
        for child in ast.iter_child_nodes(node):
            yield from outside_definitions(child)


class Student:
    def __init__(self, path: str, marked: list[str], given: Namespace, modules: dict[str, Student] | None = None) -> None:
        self.path, self.marked, self.given = path, marked, given
        self.tree = parse(path)
        self.has_skipped_reading = False
        nodes = list(outside_definitions(self.tree))
        self.defined = {node.name for node in nodes if isinstance(node, DEFINITIONS)}
        imported = {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
        assigned = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        self.bound = self.defined | imported | assigned
        # The student's own modules that it imports, each read once.
        self.modules = {} if modules is None else modules
        self.imports: dict[ast.stmt, list[str]] = {}
        for statement in self.tree.body:
            for name in self.own_modules_in(statement):
                self.imports.setdefault(statement, []).append(name)
                if isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*":
                    self.bound |= self.modules[name].bound

    def own_modules_in(self, statement: ast.stmt) -> Iterator[str]:
        names = [alias.name for alias in statement.names] if isinstance(statement, ast.Import) else []
        if isinstance(statement, ast.ImportFrom) and statement.module:
            names = [statement.module]
        self.modules.setdefault(os.path.basename(self.path)[: -len(".py")], self)
        for name in names:
            path = os.path.join(os.path.dirname(self.path), f"{name}.py")
            if name not in self.modules and os.path.isfile(path):
                Student(path, self.marked, self.given, self.modules)
            if name in self.modules:
                yield name

    def reached_by(self, statement: ast.stmt) -> set[str]:
        """The functions that running it calls, directly or through the file's own."""
        bodies = {node.name: node for node in self.tree.body if isinstance(node, DEFINITIONS)}
        reached: set[str] = set()
        pending = list(outside_definitions(statement))
        while pending:
            node = pending.pop()
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id not in reached:
                reached.add(node.func.id)
                pending.extend(ast.walk(bodies[node.func.id]) if node.func.id in bodies else ())
        return reached

    def asks_until_answered(self, statement: ast.stmt) -> bool:
        """Such a loop would swallow the end of the input for ever."""
        reached = self.reached_by(statement)
        if "input" not in reached or "main" in reached:
            return False
        called = [node for node in self.tree.body if isinstance(node, DEFINITIONS) and node.name in reached]
        loops = [node for root in (statement, *called) for node in ast.walk(root) if isinstance(node, ast.While)]
        return any(isinstance(node, ast.Try) for loop in loops for node in ast.walk(loop))

    def load(self, supplied: Namespace, name: str = "student") -> Namespace:
        """Imports the file and its own modules. Their trials, of `main` above all, do no harm."""
        module = sys.modules[name] = type(sys)(name)
        namespace = vars(module)
        namespace.update(self.given, **supplied, __file__=self.path)
        sys.argv, sys.path[0] = [self.path], os.path.dirname(self.path)
        flags, trial_failed = 0, False
        for statement in self.tree.body:
            tried = self.reached_by(statement) & set(self.marked)
            if self.asks_until_answered(statement):
                self.has_skipped_reading = trial_failed = True
                continue
            if "main" in tried:
                trial_failed = True
                continue
            for other in self.imports.get(statement, []):
                if other not in sys.modules:
                    self.modules[other].load(supplied, other)
            try:
                flags = execute([statement], self.path, namespace, flags)
            except (EOFError, SystemExit):
                trial_failed = True
            except Exception as error:
                # The case's input is not meant for a trial, and what a failed one never assigned is then missing.
                if not tried and not has_read_input() and not (trial_failed and isinstance(error, NameError)):
                    raise
                trial_failed = True
        namespace.update({name: value for name, value in self.given.items() if callable(value)}, **supplied)
        return namespace

    def reads_stdin_when_imported(self) -> bool:
        reopened: list[bool] = []
        sys.addaudithook(lambda event, details: reopened.append(event == "open" and details[0] == "/dev/stdin"))
        # Most programs fail on this empty input. Whether they read it is the question.
        with contextlib.suppress(Exception):
            self.load({})
        return any(reopened) or has_read_input() or self.has_skipped_reading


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
    import traceback

    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith(starts)]
    lines = traceback.StackSummary.from_list(frames).format() + traceback.format_exception_only(type(error), error)
    print("Traceback (most recent call last):\n", *lines, sep="", end="", file=sys.stderr)
