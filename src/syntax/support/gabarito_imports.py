"""Keeps the student's modules apart from the library's, the teacher's and ours, whatever their names.

The student's code imports what it would as a whole program. All other code gets the student's module only where no
other has that name. A module whose name is taken is loaded as `your_program.NAME`.
"""

from __future__ import annotations

import builtins
import importlib
import os
import sys
from importlib.machinery import (
    BuiltinImporter,
    FrozenImporter,
    ModuleSpec,
    PathFinder,
    SourceFileLoader,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from types import ModuleType
    from typing import Any

__tracebackhide__ = True
OWN = "your_program"
# The grader puts this before the name of a student's file that was in the way of the tests.
ASIDE = "own-"
# Python has loaded these before a program starts, so no file can stand for them.
PRELOADED = ("abc", "codecs", "encodings", "io", "os", "site", "stat")


def stem_of(path: str) -> str:
    stem = os.path.splitext(os.path.basename(path))[0]
    return stem.replace(ASIDE, "", 1)


def folders_above(path: str) -> list[str]:
    """From the file's own folder up to that of the whole build."""
    folders = [os.path.dirname(path)]
    while not os.path.isdir(os.path.join(folders[-1], ".program")):
        if os.path.dirname(folders[-1]) == folders[-1]:
            return folders[:1]
        folders.append(os.path.dirname(folders[-1]))
    return folders


def is_built_in(name: str) -> bool:
    return name in PRELOADED or bool(BuiltinImporter.find_spec(name) or FrozenImporter.find_spec(name))


class Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, run: Callable[[ModuleType], None]) -> None:
        super().__init__(name, path)
        self.run = run

    def exec_module(self, module: ModuleType) -> None:
        self.run(module)


class Importer:
    def __init__(self, near: list[str], trees: list[str], run: Callable[[ModuleType], None]) -> None:
        """A whole program would import from the folders in `near`. `trees` hold all of its files."""
        self.near, self.trees, self.run = near, tuple(os.path.join(tree, "") for tree in trees), run
        self.teachers: set[str] = set()
        self.names = {OWN}
        self.folders = list(near)
        self.taken: dict[str, bool] = {}
        for folder, inner, files in os.walk(trees[-1]):
            inner[:] = sorted(name for name in inner if name.isidentifier() or "-" in name or " " in name)
            inner[:] = [name for name in inner if name not in ("__pycache__", "site-packages")]
            self.names.update(inner, (stem_of(name) for name in files if name.endswith(".py")))
            self.folders.append(folder)
        self.plain_import = builtins.__import__

    def install(self) -> None:
        sys.meta_path.insert(0, self)
        builtins.__import__ = self.import_

    def is_students(self, path: object) -> bool:
        if not isinstance(path, str) or path.startswith("<"):
            return False
        path = os.path.abspath(path)
        is_inside = os.path.join(path, "").startswith(self.trees)
        return is_inside and path not in self.teachers and "/.support/" not in path

    def spec_at(self, name: str, path: str) -> ModuleSpec:
        spec = ModuleSpec(name, Loader(name, path, self.run), origin=path)
        spec.has_location = True
        if stem_of(path) == "__init__" and not name.endswith(".__init__"):
            spec.submodule_search_locations = [os.path.dirname(path)]
        return spec

    def own_spec(self, name: str, folders: Iterable[str]) -> ModuleSpec | None:
        leaf = name.rpartition(".")[2]
        files = [f"{leaf}/{ASIDE}__init__.py", f"{leaf}/__init__.py", f"{leaf}.py", f"{ASIDE}{leaf}.py"]
        paths = (os.path.join(folder, file) for folder in folders for file in files)
        found = next((path for path in paths if os.path.isfile(path) and self.is_students(path)), None)
        return self.spec_at(name, found) if found else None

    def others_spec(self, name: str) -> ModuleSpec | None:
        """What the name would mean without the student's files."""
        specs = (PathFinder.find_spec(name, [entry]) for entry in sys.path)
        return next((spec for spec in specs if spec and spec.origin and not self.is_students(spec.origin)), None)

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        if name == OWN:
            package = ModuleSpec(name, None, is_package=True)
            package.submodule_search_locations = self.folders
            return package
        if path is not None:
            if not any(map(self.is_students, path)):
                return None
            usual = None if name.startswith(f"{OWN}.") else PathFinder.find_spec(name, path)
            return None if usual and usual.origin in self.teachers else self.own_spec(name, path)
        if name not in self.names or is_built_in(name):
            return None
        usual = PathFinder.find_spec(name)
        if usual and usual.origin:
            if not self.is_students(usual.origin):
                return None
            return self.others_spec(name) or self.own_spec(name, [*self.near, *sys.path, *self.folders])
        found = self.own_spec(name, [*sys.path, *self.folders])
        return found or usual or PathFinder.find_spec(name, self.folders)

    def own_name(self, name: str) -> str:
        """The one under which the student's module is loaded."""
        top = name.partition(".")[0]
        if top not in self.taken:
            loaded = getattr(sys.modules.get(top), "__file__", None)
            is_loaded = loaded is not None and not self.is_students(loaded)
            self.taken[top] = is_loaded or is_built_in(top) or self.others_spec(top) is not None
        return f"{OWN}.{name}" if self.taken[top] else name

    def meant_by(self, name: str, file: object) -> str:
        """The module that an import in `file` asks for."""
        top = name.partition(".")[0]
        if top not in self.names or not self.is_students(file) or is_built_in(top):
            return name
        # A notebook may be named after the library that it is about.
        if top == stem_of(str(file)) and self.others_spec(top):
            return name
        return self.own_name(name) if self.own_spec(top, self.near) else name

    def import_(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        if not level and name.partition(".")[0] not in self.names:
            return self.plain_import(name, globals, locals, fromlist, level)
        file = (globals or {}).get("__file__")
        if not level:
            meant = self.meant_by(name, file)
            module = self.plain_import(meant, globals, locals, fromlist, 0)
            return module if fromlist or meant == name else sys.modules[f"{OWN}.{name.partition('.')[0]}"]
        packages = [part for part in ((globals or {}).get("__package__") or "").split(".") if part not in ("", OWN)]
        if level <= len(packages) or not self.is_students(file):
            return self.plain_import(name, globals, locals, fromlist, level)
        # The tests import as a module of its own what the student keeps in a package.
        if name:
            return self.plain_import(self.own_name(name), globals, locals, fromlist, 0)
        return self.package_with(fromlist)

    def package_with(self, names: Iterable[str]) -> ModuleType:
        package = type(sys)(OWN)
        for name in names:
            if name in self.names:
                setattr(package, name, importlib.import_module(self.own_name(name)))
            else:
                setattr(package, name, getattr(importlib.import_module(f"{OWN}.__init__"), name))
        return package

    def load(self, path: str) -> ModuleType:
        """The file at `path`, which need not have a name that can be imported."""
        name = self.own_name(stem_of(path).replace(".", "_"))
        spec = self.spec_at(name, path)
        module = sys.modules[name] = type(sys)(name)
        vars(module).update(__spec__=spec, __loader__=spec.loader, __file__=path, __package__=spec.parent)
        self.run(module)
        return module
