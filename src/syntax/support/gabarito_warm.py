"""A Python that is kept started, and forks for each run. src/sandbox/warm.rs describes the exchange.

It stands in for `python3 FILE`, and for `python3 -I -S -m py_compile FILE...`. Given `pytest`, it loads that first,
and stands in for the tool. Where it cannot do as a plain start would, it ends with status 1, and a plain start follows.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

AT_START = set(sys.modules)
REQUESTS, ORDER, RULESET = 3, 100, 101
LANDLOCK_RESTRICT_SELF = 446
# Python reads no other of a run's own variables as it starts.
MAY_DIFFER = ("HOME", "PYTHONPATH", "GABARITO_")
IS_TOOL = sys.argv[1:] == ["pytest"]

import _thread
import atexit
import builtins
import ctypes
import gc
from _frozen_importlib_external import SourceFileLoader

libc = ctypes.CDLL(None)
# A program's own file may have the name of one of these.
for loaded in set(sys.modules) - AT_START:
    del sys.modules[loaded]


def load_pytest() -> None:
    """Its own plugins, which each start loads. Installed ones must be loaded by pytest itself."""
    for plugin in __import__("_pytest.config").config.default_plugins:
        __import__(f"_pytest.{plugin}")
    for module in ("pytest", "pdb"):
        __import__(module)


def wait_to_be_forked() -> None:
    """Returns only in a run's own process."""
    os.write(1, b"0\0")
    while os.read(REQUESTS, 1):
        middle = os.fork()
        if middle == 0:
            if os.fork() == 0:
                return
            os._exit(0)
        os.write(1, b"0\0" if os.waitpid(middle, 0)[1] == 0 else b"1\0")
    os._exit(0)


def enter_run() -> list[str]:
    """Returns the run's command."""
    os.setsid()
    os.close(REQUESTS)
    if libc.fchmod(-1, 0) != 0 or libc.syscall(LANDLOCK_RESTRICT_SELF, RULESET, 0) != 0:
        os._exit(1)
    os.close(RULESET)
    with open(ORDER, "rb") as order:
        folder, *words = os.fsdecode(order.read()).split("\0")[:-1]
    os.chdir(folder)
    variables = dict(word.split("=", 1) for word in words[: words.index("")])
    # The shell that started us set these.
    for name in os.environ.keys() - variables.keys():
        del os.environ[name]
    for name, value in variables.items():
        if os.environ.get(name) != value:
            if not name.startswith(MAY_DIFFER):
                os._exit(1)
            os.environ[name] = value
    return words[words.index("") + 1 :]


def add_import_roots() -> None:
    listed = dict.fromkeys(os.path.abspath(root) for root in os.environ.get("PYTHONPATH", "").split(":") if root)
    roots = [root for root in listed if root not in sys.path]
    # A plain start would have loaded these from there.
    too_late = AT_START - {"__main__"} | {"sitecustomize", "usercustomize"}
    if any(name.partition(".")[0] in too_late for root in roots for name in os.listdir(root)):
        os._exit(1)
    sys.path[0:0] = roots


def refuse_hashing_by_address() -> None:
    """A fork's objects lie at other addresses, so a set of them would be walked in another order."""
    build_class, libraries = builtins.__build_class__, tuple(sys.path)

    def build_watched(body: Any, /, *arguments: Any, **keywords: Any) -> Any:
        built, file = build_class(body, *arguments, **keywords), body.__code__.co_filename
        is_own = not file.startswith((*libraries, "<frozen")) and not os.path.basename(file).startswith("gabarito_")
        if is_own and isinstance(built, type) and getattr(built, "__hash__", None) is object.__hash__:
            type.__setattr__(built, "__hash__", lambda _: os._exit(1))
        return built

    vars(builtins)["__build_class__"] = build_watched


def new_main() -> dict[str, object]:
    sys.modules["__main__"] = main = type(sys)("__main__")
    vars(main).update(__annotations__={}, __builtins__=builtins)
    return vars(main)


def start_file(path: str) -> tuple[bytes, dict[str, object]]:
    """Its text, and the variables that it starts with."""
    refuse_hashing_by_address()
    add_import_roots()
    sys.path.insert(0, os.path.dirname(os.path.realpath(path)))
    variables = new_main()
    variables.update(__loader__=SourceFileLoader("__main__", path), __file__=path, __cached__=None)
    with open(path, "rb") as file:
        return file.read(), variables


def check_syntax(paths: list[str]) -> None:
    """It also compiles what each code case imports of ours, so that no case has to."""
    ours = [f"{os.environ['HOME']}/.support/gabarito_{name}.py" for name in ("student", "imports", "top_level")]
    sys.dont_write_bytecode = False
    for path in paths + ours * os.path.exists(ours[0]):
        SourceFileLoader("checked", path).get_code("checked")
    os._exit(0)


def leave_if_nothing_is_pending() -> None:
    """A tidy exit takes longer than most runs. It shows only through threads, handlers and finalizers."""
    has_finalizers = any(hasattr(kind, "__del__") for kind in set(map(type, gc.get_objects())))
    if not has_finalizers and _thread._count() == 0 and atexit._ncallbacks() == HANDLERS_AT_START:
        sys.stdout.flush()
        sys.stderr.flush()
        libc.exit(0)


del sys.path[0]
if IS_TOOL:
    load_pytest()
# An open file would be shared by every run. The fifth is the list's own.
if len(os.listdir("/proc/self/fd")) > REQUESTS + 2:
    os._exit(1)
HANDLERS_AT_START = atexit._ncallbacks()
# So that no run's collector goes through these objects, and copies their pages.
gc.freeze()
wait_to_be_forked()
command = enter_run()
vars(sys)["orig_argv"] = [sys.executable, *command] if IS_TOOL else command
if command[1:5] == ["-I", "-S", "-m", "py_compile"]:
    check_syntax(command[5:])
elif command[0] == "/bin/sh" or (command[1].startswith("-") and not IS_TOOL):
    os._exit(1)
else:
    sys.argv = command if IS_TOOL else command[1:]
    full_path = os.path.join(os.getcwd(), sys.argv[0])
    text, start = start_file(full_path)
    try:
        exec(compile(text, full_path, "exec", dont_inherit=True), globals().pop("start"))
        leave_if_nothing_is_pending()
    finally:
        # Frozen caches would keep the program's objects from their finalizers.
        gc.unfreeze()
