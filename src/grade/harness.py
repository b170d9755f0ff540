"""Runs one function of a student's file under an exercise's driver.

Arguments: DRIVER STUDENT FUNCTION MARKED [RIGHT_VERSION ...]. MARKED names the marked
functions, with commas. With "?" for FUNCTION, it only says what kind of file STUDENT is.
"""

from __future__ import annotations
import __future__

import ast
import contextlib
import os
import sys
from collections.abc import Callable, Iterator

Namespace = dict[str, object]
ROW_BREAK = "\x1f"
DRIVER_FAILED = "the exercise's driver failed before it called the function"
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


def canonical(value: object) -> str:
    """Like repr, but equal dictionaries and sets read the same."""
    text = repr(value)
    if "{" not in text:
        return text
    if isinstance(value, dict):
        return "{" + ", ".join(sorted(f"{canonical(key)}: {canonical(item)}" for key, item in value.items())) + "}"
    if isinstance(value, (set, frozenset)):
        return "{" + ", ".join(sorted(map(canonical, value))) + "}"
    if isinstance(value, (list, tuple)):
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

    def invoke(self, *arguments: object) -> object:
        self.invoked = True
        function = self.namespace[self.name]
        if not callable(function):
            raise TypeError(f"{self.name} is not a function")
        return function(*arguments)

    def call(self, *arguments: object) -> object:
        self.output.line(f"call\t{self.name}({', '.join(map(show, arguments))})")
        return self.invoke(*arguments)

    def returns(self, value: object) -> None:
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
    def __init__(self, path: str, marked: list[str], given: Namespace) -> None:
        self.path, self.marked, self.given = path, marked, given
        self.tree = parse(path)
        nodes = list(outside_definitions(self.tree))
        self.defined = {node.name for node in nodes if isinstance(node, DEFINITIONS)}
        imported = {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
        assigned = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        self.bound = self.defined | imported | assigned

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

    def load(self, supplied: Namespace) -> Namespace:
        """Imports the file. Its own trial calls, of `main` above all, do no harm."""
        module = sys.modules["student"] = type(sys)("student")
        namespace = vars(module)
        namespace.update(self.given, **supplied, __file__=self.path)
        sys.argv, sys.path[0] = [self.path], os.path.dirname(self.path)
        flags, trial_failed = 0, False
        for statement in self.tree.body:
            tried = self.reached_by(statement) & set(self.marked)
            if "main" in tried:
                trial_failed = True
                continue
            try:
                flags = execute([statement], self.path, namespace, flags)
            except (EOFError, SystemExit):
                trial_failed = True
            except Exception as error:
                # What a failed trial never assigned is then missing, through no further fault.
                if not tried and not (trial_failed and isinstance(error, NameError)):
                    raise
                trial_failed = True
        namespace.update({name: value for name, value in self.given.items() if callable(value)}, **supplied)
        return namespace

    def reads_stdin_when_imported(self) -> bool:
        reopened: list[bool] = []
        sys.addaudithook(lambda event, details: reopened.append(event == "open" and details[0] == "/dev/stdin"))
        stdin = os.dup(0)
        # Most programs fail on this empty input. Whether they read it is the question.
        with contextlib.suppress(Exception):
            self.load({})
        return any(reopened) or os.lseek(stdin, 0, os.SEEK_CUR) > 0


def rewind_stdin() -> None:
    """The import may have read it, or closed it by calling exit()."""
    if sys.stdin.closed:
        sys.stdin = os.fdopen(0, encoding="utf-8", closefd=False)
    sys.stdin.seek(0)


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
        namespace = student.load({function: right[function] for function in marked if function in right})
        rewind_stdin()
        record = Record(name, namespace, output)
        drivers[name](record)
    except Exception as error:
        if record and not record.invoked:
            print(f"{DRIVER_FAILED}: {error!r}", file=sys.stderr)
        else:
            print_own_traceback(error, os.path.dirname(student_path))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
