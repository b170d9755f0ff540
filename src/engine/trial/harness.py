"""Runs one function of a student's file under an exercise's driver.

Arguments: DRIVER STUDENT FUNCTION MARKED [RIGHT_VERSION ...]. MARKED names the marked
functions, with commas. With "?" for FUNCTION, it only says what kind of file STUDENT is.
"""

from __future__ import annotations

import contextlib
import io
import numbers
import os
import re
import sys
from collections.abc import Callable, Iterator

from gabarito_student import Output, Student, print_traceback, rewind_stdin
from gabarito_top_level import execute, parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Namespace = dict[str, object]
ROW_BREAK = "\x1f"
DRIVER_FAILED = "the exercise's driver failed before it called the function"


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
        bound = student.bound()
        output.line(" ".join(["defines", *(function for function in marked if function in bound)]))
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
            print_traceback(error, os.path.dirname(student_path))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
