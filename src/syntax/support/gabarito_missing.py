"""Lets the teacher's tests load when the student's program lacks a name, so that only the tests that need it fail."""

from __future__ import annotations

import ast
import dis
from types import CodeType, FrameType

from gabarito_top_level import outside_definitions, parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

__tracebackhide__ = True


class Lacks:
    def __init__(self, is_collecting: bool) -> None:
        # Until the tests run, a file of tests may call what is missing, and keep the result.
        self.is_collecting = is_collecting
        self.has_any = False
        self.used: list[str] = []

    def of_test(self, test: object) -> str:
        """What the test that has just run needed. It fails even if it expected an error, or only looked at the name."""
        while hasattr(test, "__wrapped__"):
            test = test.__wrapped__
        code, names = getattr(test, "__code__", None), getattr(test, "__globals__", {})
        mentioned = [names.get(name) for name in globals_in(code)] if code and self.has_any else []
        lacking = self.used + [value._name for value in mentioned if type(value) is StandIn]
        self.used = []
        return lacking[0] if lacking else ""


class StandIn:
    """Takes the place of what is missing."""

    def __init__(self, name: str, lacks: Lacks, is_result: bool = False) -> None:
        self._name, self._lacks = name, lacks
        lacks.has_any = True
        if not is_result:
            # pytest names a test by that of a function among its parameters.
            self.__name__ = name

    def _fail(self, *others: object) -> NoReturn:
        self._lacks.used.append(self._name)
        raise NameError(f"name '{self._name}' is not defined")

    def __call__(self, *arguments: object, **named: object) -> StandIn:
        return StandIn(self._name, self._lacks, True) if self._lacks.is_collecting else self._fail()

    def __getattr__(self, name: str) -> StandIn:
        if name.startswith(("_", "pytest")):
            raise AttributeError(name)
        return self()

    def __mro_entries__(self, bases: object) -> tuple[type]:
        return (type(self._name, (), {"__new__": lambda *arguments, **named: self()}),)

    def __hash__(self) -> int:
        return id(self)

    def __eq__(self, other: object) -> bool:
        return self is other if self._lacks.is_collecting else self._fail()

    __getitem__ = __call__
    __bool__ = __iter__ = __len__ = __str__ = _fail


def globals_in(code: CodeType) -> list[str]:
    inner = [name for value in code.co_consts if isinstance(value, CodeType) for name in globals_in(value)]
    return [step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"] + inner


def needs_to_load(frame: FrameType, name: str) -> bool:
    """Whether the frame is loading a file, which names `name` there with no plan for its absence."""
    if "__module__" not in frame.f_locals and frame.f_code.co_name != "<module>":
        return False
    for statement in parse(frame.f_code.co_filename).body:
        first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", ())])
        if first <= frame.f_lineno <= (statement.end_lineno or 0):
            is_planned = any(isinstance(node, ast.Try) for node in outside_definitions(statement))
            fields = (getattr(node, field, "") for node in ast.walk(statement) for field in ("name", "attr", "module"))
            return not is_planned and name in fields
    return False
