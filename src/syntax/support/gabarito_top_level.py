"""Runs a student's file for its definitions, whatever else it does at the top level."""

from __future__ import annotations
import __future__

import ast
import contextlib
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from traceback import StackSummary
    from typing import Any

    from gabarito_notebook import Notebook

__tracebackhide__ = True
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
# The name by which the student's own handlers let `GivenUp` through.
GIVEN_UP = "__given_up__"


class GivenUp(BaseException):
    """Ends a statement that would ask for input for ever."""


class Input:
    """Stands for stdin while a file loads. A file that keeps it reads later from whatever stdin is then."""

    # How often any file has asked for input while it loaded.
    reads = 0

    def __init__(self, stream: Any, part: str = "") -> None:
        self.stream, self.part = stream, part
        self.was_read = self.has_ended = False
        self.binary: Input | None = None

    def current(self) -> Any:
        stream = self.stream or (sys.__stdin__ if sys.stdin is self else sys.stdin)
        return getattr(stream, self.part) if self.part and not self.stream else stream

    def release(self) -> None:
        self.stream = None
        if self.binary:
            self.binary.release()

    def take(self, method: str, *arguments: object) -> Any:
        if not self.stream:
            return getattr(self.current(), method)(*arguments)
        Input.reads += 1
        if self.has_ended:
            raise GivenUp
        self.was_read = True
        try:
            data = getattr(self.stream, method)(*arguments)
        except (OSError, ValueError):
            # pytest's refuses to be read.
            data = b"" if self.part else ""
        self.has_ended = not data
        return data

    def read(self, *size: int) -> Any:
        return self.take("read", *size)

    def readline(self, *size: int) -> Any:
        return self.take("readline", *size)

    def readlines(self) -> Any:
        return list(self)

    def __iter__(self) -> Input:
        return self

    def __next__(self) -> Any:
        if line := self.readline():
            return line
        raise StopIteration

    def __getattr__(self, name: str) -> Any:
        return getattr(self.current(), name)


@contextlib.contextmanager
def stdin_that_ends() -> Iterator[Input]:
    real = sys.stdin
    stdin = Input(real.current() if isinstance(real, Input) else real)
    if hasattr(stdin.stream, "buffer"):
        vars(stdin)["buffer"] = stdin.binary = Input(stdin.stream.buffer, "buffer")
    sys.stdin = stdin
    try:
        yield stdin
    finally:
        stdin.release()
        if sys.stdin is stdin:
            sys.stdin = real


def notebook_at(path: str) -> Notebook | None:
    """The grader writes a notebook as a Python file whose first line holds it."""
    with open(path, "rb") as file:
        name, _, value = file.readline().partition(b" = ")
    if name != b"__notebook__":
        return None
    held = ast.literal_eval(value.decode())
    sys.path.append(held["support"])
    from gabarito_notebook import Notebook

    return Notebook(path, held["name"], held["text"])


def parse(path: str) -> ast.Module:
    if notebook := notebook_at(path):
        return notebook.tree
    with open(path, "rb") as file:
        return ast.parse(file.read(), path)


def execute(statements: list[ast.stmt], path: str, namespace: dict[str, object], flags: int = 0) -> int:
    """Returns the compiler flags, which carry `from __future__` on to later statements."""
    code = compile(ast.Module(statements, []), path, "exec", flags, dont_inherit=True)
    # Only code that awaits, which a notebook's may, gives anything.
    if waiting := eval(code, namespace):
        __import__("asyncio").run(waiting)
    return int(code.co_flags & __future__.annotations.compiler_flag)


def outside_definitions(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, (*DEFINITIONS, ast.Lambda)):
        for child in ast.iter_child_nodes(node):
            yield from outside_definitions(child)


def is_definition(statement: ast.stmt) -> bool:
    return isinstance(statement, (*DEFINITIONS, ast.Import, ast.ImportFrom))


def is_trial(statement: ast.stmt) -> bool:
    """Whether it does more than define something: it calls, asserts or looks at the arguments."""
    return not is_definition(statement) and any(
        isinstance(node, (ast.Call, ast.Assert)) or "argv" in (getattr(node, "id", ""), getattr(node, "attr", ""))
        for node in outside_definitions(statement)
    )


def let_through(tree: ast.Module) -> None:
    """A loop around a bare `except` would swallow the end of the input for ever."""
    statements: list[Any] = list(tree.body)
    while statements:
        node = statements.pop()
        for field in ("body", "orelse", "handlers", "finalbody", "cases"):
            statements.extend(getattr(node, field, ()))
        caught = [handler.type for handler in node.handlers] if isinstance(node, ast.Try) else []
        if any(kind is None or getattr(kind, "id", "") == "BaseException" for kind in caught):
            handler = ast.ExceptHandler(ast.Name(GIVEN_UP, ast.Load()), None, [ast.Raise(None, None)])
            node.handlers.insert(0, ast.fix_missing_locations(ast.copy_location(handler, node)))


class TopLevel:
    def __init__(self, path: str) -> None:
        self.path, self.notebook = path, notebook_at(path)
        self.tree = self.notebook.tree if self.notebook else parse(path)
        self.bodies = {node.name: node for node in self.tree.body if isinstance(node, DEFINITIONS)}
        self.has_read = False

    def reached_by(self, statement: ast.stmt) -> set[str]:
        """The functions that running it calls, directly or through the file's own."""
        reached: set[str] = set()
        pending = list(outside_definitions(statement))
        while pending:
            node = pending.pop()
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id not in reached:
                reached.add(node.func.id)
                pending.extend(ast.walk(self.bodies[node.func.id]) if node.func.id in self.bodies else ())
        return reached

    def retries(self, statement: ast.stmt) -> bool:
        """Such a loop would swallow for ever the error that an earlier trial's failure causes."""
        called = [self.bodies[name] for name in self.reached_by(statement) if name in self.bodies]
        loops = [node for root in (statement, *called) for node in ast.walk(root) if isinstance(node, ast.While)]
        has_try = any(isinstance(node, ast.Try) for loop in loops for node in ast.walk(loop))
        return has_try and not is_definition(statement)

    def run(self, namespace: dict[str, object], skips_main: bool) -> None:
        """A trial that fails, reads or exits costs only itself. A definition that fails is an error."""

        def is_skipped_in_cell(statement: ast.stmt, has_failed: bool) -> bool:
            starts = skips_main and isinstance(statement, ast.Expr) and "main" in self.reached_by(statement)
            return starts or (has_failed and stdin.was_read and self.retries(statement))

        with stdin_that_ends() as stdin:
            if self.notebook:
                self.notebook.load(namespace, is_skipped_in_cell)
                self.has_read = stdin.was_read
            else:
                let_through(self.tree)
                namespace[GIVEN_UP] = GivenUp
                self.run_statements(namespace, skips_main, stdin)

    def run_statements(self, namespace: dict[str, object], skips_main: bool, stdin: Input) -> None:
        flags, trial_failed = 0, False
        for index, statement in enumerate(self.tree.body):
            if skips_main and not is_definition(statement) and "main" in self.reached_by(statement):
                trial_failed = True
                continue
            if trial_failed and self.retries(statement):
                continue
            is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
            if is_text and index > 0:
                # By itself, it would pass for the file's docstring.
                continue
            try:
                flags = execute([statement], self.path, namespace, flags)
            except (GivenUp, SystemExit):
                trial_failed = True
            except Exception as error:
                # What a failed trial never assigned is then missing.
                follows_trial = stdin.was_read or (trial_failed and isinstance(error, NameError))
                if isinstance(error, ImportError) or not (follows_trial or is_trial(statement)):
                    raise
                trial_failed = True
            finally:
                self.has_read = stdin.was_read


def traceback_of(error: BaseException, *starts: str) -> tuple[StackSummary, str]:
    """Its frames in files whose names start so, less those of ours, and its own words."""
    import traceback

    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith(starts)]
    frames = [frame for frame in frames if "/.support/" not in frame.filename]
    return traceback.StackSummary.from_list(frames), "".join(traceback.format_exception_only(type(error), error))
