"""How a suite's tests import the student's program.

These variables tell a run whose code is whose, each with one name to a line. They are set in Python, Racket and
JavaScript, and for a framework whose `env` has GABARITO_HOME = "{folder}".

GABARITO_HOME: the folder that the paths below start from.
GABARITO_MAIN, GABARITO_SOURCES: the student's main file, and all the files that the exercise asks for.
GABARITO_OWN_FILES, GABARITO_TEST_FILES: the program's sources, and the suite's.
GABARITO_ASKED: the reference's functions and types that the tests name.
GABARITO_HELPERS: the student's that the tests name, and that the reference does not have.
"""

from __future__ import annotations

import builtins
import contextlib
import importlib
import os
import sys
from types import ModuleType

from gabarito_imports import Importer, folders_above, stem_of
from gabarito_missing import Lacks, StandIn, needs_to_load
from gabarito_top_level import TopLevel, execute, is_definition

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__tracebackhide__ = True


def listed(variable: str) -> list[str]:
    return os.environ.get(variable, "").splitlines()


class Muted:
    """Stands for the real stdout while a file loads, since the results may be written there."""

    def __init__(self) -> None:
        self.is_on = True

    def write(self, text: str) -> int:
        return len(text) if self.is_on or sys.stdout is self else sys.stdout.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.__stdout__, name)


class SuiteImporter(Importer):
    def __init__(self, lacks: Lacks) -> None:
        here, home, sources = os.getcwd(), os.environ["GABARITO_HOME"], listed("GABARITO_SOURCES")
        above = folders_above(os.path.join(home, "file"))
        near = [os.path.dirname(os.path.join(here, source)) for source in sources]
        super().__init__([*near, here, *above[1:]], [here, above[-1]], self.run_module)
        self.teachers = {os.path.join(top, file) for top in (here, home) for file in listed("GABARITO_TEST_FILES")}
        self.lacks, self.asked = lacks, listed("GABARITO_ASKED")
        self.sources = {stem_of(source) for source in sources if source.endswith(".py")}
        # The tests mean the student's by these, even where the library has the name too.
        tops = (source.replace("src/", "", 1) for source in sources)
        self.declared = {stem_of(top.partition("/")[0]) for top in tops if top.endswith(".py")}
        self.names |= self.declared | self.sources
        self.loaded: set[str] = set()
        self.defines_equality = False
        self.real_input = builtins.input
        self.plain_import_module = importlib.import_module
        # Dropping a wrapper that the student made closes what it wraps.
        self.streams: list[object] = []

    def install(self) -> None:
        super().install()
        importlib.import_module = self.import_module

    def is_teachers(self, file: object) -> bool:
        return isinstance(file, str) and os.path.abspath(file) in self.teachers

    def meant_by(self, name: str, file: object) -> str:
        if name.partition(".")[0] in self.declared and self.is_teachers(file):
            return self.own_name(name)
        return super().meant_by(name, file)

    def import_module(self, name: str, package: str | None = None) -> ModuleType:
        """The tests may ask through another module, such as `mock`, and the student's code too."""
        frame: Any = sys._getframe(1)
        while frame.f_back and not frame.f_code.co_filename.startswith((*self.trees, "<frozen importlib")):
            frame = frame.f_back
        return self.plain_import_module(self.meant_by(name, frame.f_code.co_filename), package)

    def import_(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        leaf = name.rpartition(".")[2]
        if leaf not in self.names or not self.is_teachers((globals or {}).get("__file__")):
            return super().import_(name, globals, locals, fromlist, level)
        try:
            module = super().import_(name, globals, locals, fromlist, level)
        except ModuleNotFoundError as error:
            is_absent = leaf in self.sources and str(error.name).rpartition(".")[2] == leaf
            if not (is_absent and (fromlist or leaf == name) and needs_to_load(sys._getframe(1), name)):
                raise
            module = self.with_stand_ins(ModuleType(name))
        if fromlist == ("*",) and (module.__name__ in self.loaded or not hasattr(module, "__path__")):
            return self.offered_by(module, globals) if leaf in self.sources else module
        return module

    def offered_by(self, module: ModuleType, tests: dict[str, Any]) -> ModuleType:
        """For `import *`. No helper of the student's replaces a name of Python's or of the tests' own."""
        import re

        with open(tests["__file__"], encoding="utf-8", errors="replace") as file:
            words = set(re.findall(r"\b[^\W_]\w*", file.read()))
        offered = ModuleType(module.__name__)
        for name in words & vars(module).keys():
            value = vars(module)[name]
            is_helper = not callable(value) or name in listed("GABARITO_HELPERS")
            if not (is_helper and (hasattr(builtins, name) or name in tests)):
                setattr(offered, name, value)
        for name in (words & set(self.asked)) - vars(offered).keys() - tests.keys():
            setattr(offered, name, StandIn(name, self.lacks))
        return offered

    def with_stand_ins(self, module: ModuleType) -> ModuleType:
        importer = self

        class Lacking(ModuleType):
            def __getattr__(self, name: str) -> StandIn:
                frame = sys._getframe(1)
                is_tests = not name.startswith("__") and importer.is_teachers(frame.f_code.co_filename)
                if is_tests and needs_to_load(frame, name):
                    return StandIn(name, importer.lacks)
                raise AttributeError(f"module '{self.__name__}' has no attribute '{name}'")

        module.__class__ = Lacking
        return module

    def run_module(self, module: ModuleType) -> None:
        path = str(module.__file__)
        top_level = TopLevel(path)
        self.loaded.add(module.__name__)
        with open(path, "rb") as file:
            self.defines_equality |= b"__eq__" in file.read()
        stdin, stdout, muted = sys.stdin, sys.stdout, Muted()
        sys.stdout = muted if stdout is sys.__stdout__ else stdout
        try:
            if self.is_run_as_script(top_level):
                run_as_script(top_level, vars(module))
            else:
                top_level.run(vars(module), skips_main=True)
        finally:
            muted.is_on = False
            self.streams += [sys.stdin, sys.stdout]
            sys.stdin, sys.stdout = stdin, stdout
        self.with_stand_ins(module)

    def is_run_as_script(self, top_level: TopLevel) -> bool:
        """A test that imports a file with no function, or first gives it its input, tests what its top level does."""
        is_script = not top_level.bodies and stem_of(top_level.path) in self.sources and not self.lacks.is_collecting
        return is_script or builtins.input is not self.real_input or type(sys.stdin).__name__ == "StringIO"


def run_as_script(top_level: TopLevel, namespace: dict[str, object]) -> None:
    if top_level.notebook:
        with contextlib.suppress(SystemExit):
            top_level.notebook.run(namespace)
        return
    flags, has_exited = 0, False
    for statement in top_level.tree.body:
        try:
            if not has_exited or is_definition(statement):
                flags = execute([statement], top_level.path, namespace, flags)
        except SystemExit:
            has_exited = True
