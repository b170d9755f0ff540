"""Runs the code in the file `input` with the definitions of the student's file, which is the first argument."""

from __future__ import annotations

import builtins
import importlib
import os
import sys

from gabarito_imports import OWN
from gabarito_student import Output, Student, print_traceback, rewind_stdin

# A case may use these whether or not the student imports them.
PRELUDE = ("collections", "copy", "functools", "io", "itertools", "json", "math", "os", "random", "re", "string", "sys")
# The reference's functions. The library's do not stand in for them.
ASKED = os.environ.get("GABARITO_ASKED", "").split()
# The student's functions that the reference does not have.
HELPERS = os.environ.get("GABARITO_HELPERS", "").split()


def is_offered(name: str, value: object) -> bool:
    """A helper that is named like a built-in function must not replace the one that the case calls."""
    return callable(value) and not (name in HELPERS and hasattr(builtins, name))


def is_own_module(value: object) -> bool:
    return isinstance(value, type(sys)) and value.__name__.startswith(OWN)


class Scope(dict):  # type: ignore[type-arg]
    """The case's own variables, so that none of them replaces one of the student's."""

    def __init__(self, student: dict[str, object]) -> None:
        # The body of a class looks names up without __missing__.
        super().__init__({name: value for name, value in student.items() if is_offered(name, value)})
        self["__name__"] = "__main__"
        self.student = student

    def __missing__(self, name: str) -> object:
        if name in ASKED and not callable(self.student.get(name)):
            raise NameError(f"name '{name}' is not defined")
        # After a beginner's `sum = 0`, the case still means the function.
        if hasattr(builtins, name) and not name.startswith("_"):
            return getattr(builtins, name)
        # It means the library's module too, and not a helper of that name.
        if name in PRELUDE and (name not in self.student or is_own_module(self.student[name])):
            return importlib.import_module(name)
        return self.student[name]


def main() -> int:
    _, path, *arguments = sys.argv
    with open("input", encoding="utf-8") as file:
        source = file.read()
    output = Output()
    try:
        code = compile(source, "input", "exec", dont_inherit=True)
        namespace = Student(path, ["main"], {}).load({})
        replaced_stdin = sys.stdin  # Held, since dropping a wrapper closes what it wraps.
        rewind_stdin()
        output.give_back()
        # It is there on a virtual screen.
        getattr(sys.modules.get("sitecustomize"), "wipe_drawing", lambda: None)()
        sys.argv.extend(arguments)
        exec(code, Scope(namespace))
        del replaced_stdin
    except Exception as error:
        print_traceback(error, os.path.dirname(path), "input")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
