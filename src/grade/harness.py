"""Runs one function of a student's file under an exercise's driver.

Arguments: DRIVER STUDENT FUNCTION MARKED [RIGHT_VERSION ...]. MARKED names the marked
functions, with commas. With "?" for FUNCTION, it only says what kind of file STUDENT is.
"""

from __future__ import annotations
import __future__

import ast
import contextlib
import io
import numbers
import os
import re
import sys
from collections.abc import Callable, Iterator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Namespace = dict[str, object]
ROW_BREAK = "\x1f"
DRIVER_FAILED = "the exercise's driver failed before it called the function"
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


class Tally(io.TextIOWrapper):
    """Stands for stdout during a call, to tell whether the call printed."""

    was_used = False

    def write(self, text: str) -> int:
        self.was_used = True
        return super().write(text)


def plain_number(value: Any) -> object:
    """A Decimal, a Fraction or one of numpy's as the int or float that it equals, if there is one."""
    for kind in (int, float):
        with contextlib.suppress(ArithmeticError, TypeError, ValueError):
            if (plain := kind(value)) == value:
                return plain
    return value


def in_order(items: Iterator[str]) -> str:
    return "{" + ", ".join(sorted(items, key=lambda item: re.sub(r"\.0\b", "", item))) + "}"


def canonical(value: object) -> str:
    """Like repr, but equal dictionaries, sets and numbers read the same."""
    if type(value) not in (bool, int, float) and isinstance(value, numbers.Number):
        return repr(plain_number(value))
    text = repr(value)
    if "{" not in text and not re.search(r"\w\(", text):
        return text
    if isinstance(value, dict):
        return in_order(f"{canonical(key)}: {canonical(item)}" for key, item in value.items())
    if isinstance(value, (set, frozenset)) and value:
        return in_order(map(canonical, value))
    if isinstance(value, list) or type(value) is tuple:
        return ("[{}]" if isinstance(value, list) else "({})").format(", ".join(map(canonical, value)))
    return text


def show(value: object) -> str:
    """A matrix gets a line for each row."""
    if isinstance(value, list) and len(value) > 1 and all(isinstance(row, list) for row in value):
        return "[" + f",{ROW_BREAK} ".join(map(show, value)) + "]"
    return canonical(value).replace("\n", " ")


class Record:
    """What a driver uses to call the function, and to say what is compared."""

    def __init__(self, name: str, namespace: Namespace, output: Output) -> None:
        self.name, self.namespace, self.output = name, namespace, output
        self.invoked = False
        # What the latest call returned, until the driver has recorded something of it.
        self.unrecorded: list[object] = []

    def invoke(self, *arguments: object) -> object:
        self.invoked = True
        function = self.namespace[self.name]
        if not callable(function):
            raise TypeError(f"{self.name} is not a function")
        return function(*arguments)

    def call(self, *arguments: object) -> object:
        self.output.line(f"call\t{self.name}({', '.join(map(show, arguments))})")
        self.unrecorded = []
        with Tally(open(os.devnull, "wb"), "utf-8") as tally, contextlib.redirect_stdout(tally):
            result = self.invoke(*arguments)
        if result is None and tally.was_used:
            self.output.line("printed\t")
        self.unrecorded = [result]
        return result

    def returns(self, value: object, exact_type: bool = False) -> None:
        self.unrecorded = []
        if exact_type:
            self.output.line(f"returns-exactly\t{show(value)} ({type(value).__name__})")
        else:
            self.output.line(f"returns\t{show(value)}")

    def leaves(self, name: str, value: object) -> None:
        self.output.line(f"leaves {name}\t{show(value)}")

    def shares(self, name: str, shared: bool) -> None:
        self.output.line(f"shares {name}\t{shared}")

    def run_as_program(self) -> None:
        self.output.give_back()
        self.invoke()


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


def print_own_traceback(error: BaseException, folder: str) -> None:
    import traceback

    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith(folder)]
    lines = traceback.StackSummary.from_list(frames).format() + traceback.format_exception_only(type(error), error)
    print("Traceback (most recent call last):\n", *lines, sep="", end="", file=sys.stderr)


def function_of(namespace: Namespace, name: str) -> Callable[[object], object]:
    function = namespace.get(name)
    if not callable(function):
        raise TypeError(f"the driver must define {name}")
    return function


def main() -> int:
    driver_path, student_path, name, names, *right_paths = sys.argv[1:]
    marked = names.split(",")
    output = Output()
    driver: Namespace = {"__name__": "driver"}
    execute(parse(driver_path).body, driver_path, driver)
    drivers = {function: function_of(driver, f"drive_{function}") for function in marked}
    given = driver.get("GIVEN")
    student = Student(student_path, marked, given if isinstance(given, dict) else {})
    if name == "?":
        output.line(" ".join(["defines", *(function for function in marked if function in student.bound)]))
        if "is_whole_program" in driver and function_of(driver, "is_whole_program")(student):
            output.line("whole program")
        return 0
    right = dict(student.given)
    for path in right_paths:
        execute(parse(path).body, path, right)
    record = None
    try:
        namespace = student.load({function: right[function] for function in marked if function in right and function != name})
        # A right version that calls the function under test gets the student's.
        right.update({name: namespace[name]} if name in namespace else {})
        replaced_stdin = sys.stdin  # Held, since dropping a wrapper closes what it wraps.
        rewind_stdin()
        record = Record(name, namespace, output)
        drivers[name](record)
        del replaced_stdin
    except Exception as error:
        if record and not record.invoked:
            print(f"{DRIVER_FAILED}: {error!r}", file=sys.stderr)
        elif record and record.unrecorded:
            # The driver could not work with what came back, as in round(None).
            record.returns(record.unrecorded[0])
        else:
            print_own_traceback(error, os.path.dirname(student_path))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
