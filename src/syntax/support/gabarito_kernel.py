"""What a notebook expects around it: IPython's names and magics, and the modules of Colab and Otter."""

from __future__ import annotations

import builtins
import importlib
import os
import re
import sys
import warnings
from importlib.machinery import ModuleSpec
from types import ModuleType

from gabarito_cells import ASIDE, local_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

__tracebackhide__ = True
# The real ones would run tests, or ask for a browser.
REPLACED = ("otter", "google.colab", "client.api", "gofer", "tqdm.notebook")
# These only show things, or are no longer made, so they need not be installed.
OPTIONAL = ("IPython", "ipywidgets", "nose", "google", "client")
# The shell commands that are run, since they prepare files for later cells.
FILE_COMMANDS = ("mkdir", "touch", "cp", "mv", "unzip", "gunzip", "tar")
# These are run too, if a variable or a file keeps what they print.
READING_COMMANDS = ("cat", "ls", "head", "tail", "wc", "grep", "cut", "sort", "find", "echo", "pwd")
# These are never run. The first install or report, and the second need the network.
IDLE_COMMANDS = r"pip3?|conda|mamba|apt|apt-get|jupyter|otter|nvidia-smi|python3? +(?:-m +pip|--version|-V)"
DOWNLOADS = r"wget|curl|gdown|kaggle|git"
# Where a command begins in a script.
START = r"(?m)(?:^|(?<=[;&|]))[ \t]*(?:sudo +)?"
# The name of what takes the value that a cell ends with.
SHOWN = "__shown__"


class Idle:
    """Takes any use, and does nothing."""

    def __call__(self, *arguments: object, **named: object) -> object:
        # As a decorator, it leaves the function as it is.
        return arguments[0] if len(arguments) == 1 and callable(arguments[0]) else self

    def __getattr__(self, name: str) -> Idle:
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __iter__(self) -> Iterator[object]:
        return iter(())

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *_: object) -> None:
        return None

    def __repr__(self) -> str:
        return ""


def display(*values: object, **_: object) -> None:
    for value in values:
        if not isinstance(value, Idle):
            print(repr(value))


class Files(Idle):
    """Colab's. What its user would upload is in the working folder."""

    def upload(self, *_: object) -> dict[str, bytes]:
        from pathlib import Path

        data = [path for path in sorted(Path().glob("[!.]*.*")) if path.suffix not in (".py", ".ipynb")]
        return {path.name: path.read_bytes() for path in data if path.is_file()}


def assertions_of_nose() -> dict[str, object]:
    import unittest

    case = unittest.TestCase()
    names = [name for name in dir(case) if name.startswith("assert") and "_" not in name]
    found = {re.sub("[A-Z]", r"_\g<0>", name).lower(): getattr(case, name) for name in names}
    older = {"assert_equals": case.assertEqual, "assert_almost_equals": case.assertAlmostEqual}
    return {**found, **older, "eq_": case.assertEqual, "ok_": case.assertTrue}


class StandIns:
    """Finds and loads a module that does nothing, for each name under `packages`."""

    def __init__(self, packages: tuple[str, ...], kernel: Kernel) -> None:
        self.packages, self.kernel = packages, kernel

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        # Other things than Colab's and OK's live under the last two names.
        is_inside = any(name.startswith(f"{top}.") for top in self.packages if top not in ("google", "client"))
        is_mine = name in self.packages or is_inside
        return ModuleSpec(name, self, is_package=True) if is_mine and self.is_for_notebook() else None  # type: ignore[arg-type]

    def is_for_notebook(self) -> bool:
        """A library that looks for IPython must not find this one."""
        frame: Any = sys._getframe(2)
        while frame.f_back and ("importlib" in frame.f_code.co_filename or "/.support/" in frame.f_code.co_filename):
            frame = frame.f_back
        return not frame.f_code.co_filename.startswith((os.path.dirname(os.__file__), *library_folders()))

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ == "tqdm.notebook":
            plain = importlib.import_module("tqdm.std")
            vars(module).update(tqdm=plain.tqdm, tqdm_notebook=plain.tqdm, trange=plain.trange, tnrange=plain.trange)
            return
        given: dict[str, object] = {"display": display, "files": Files()}
        if module.__name__ == "nose.tools":
            vars(module).update(assertions_of_nose())
        elif module.__name__ == "IPython":
            # Libraries that find it loaded ask whether they run under it.
            given = {"get_ipython": self.kernel_for_caller, "version_info": (9, 0, 0, "")}
        if not module.__name__.startswith("nose"):
            vars(module).update(given, __getattr__=Idle().__getattr__)

    def kernel_for_caller(self) -> Kernel | None:
        return self.kernel if sys._getframe(1).f_globals is self.kernel.user_ns else None


def library_folders() -> list[str]:
    return [folder for folder in sys.path if folder.endswith("-packages")]


class Lines(list):  # type: ignore[type-arg]
    """What `lines = !command` gives, with IPython's names for them as one text."""

    n = property("\n".join)
    s = property(" ".join)


def output_of(script: str, shell: str) -> tuple[Lines, bool]:
    """And whether it ended well."""
    from subprocess import DEVNULL, PIPE, STDOUT, run

    script = re.sub(r"/content\b[^\s'\"]*", lambda found: local_path(found[0]), script)
    ended = run([shell, "-c", script], stdin=DEVNULL, stdout=PIPE, stderr=STDOUT, check=False)
    return Lines(ended.stdout.decode(errors="replace").splitlines()), ended.returncode == 0


class Kernel(Idle):
    """What `get_ipython()` gives. A magic that changes nothing for later cells does nothing."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.user_ns, self.home = namespace, os.getcwd()
        self.previous_folder = self.home
        self.shown: list[object] = ["", "", ""]
        self.outputs: dict[int, object] = {}
        # What `Out` calls the cell that is running.
        self.numbers: list[int] = []
        # The commands that were left out or failed, each with the errors that may come of that. None is for any result.
        self.not_run: list[tuple[str, type[BaseException] | None]] = []

    def install(self) -> None:
        # The usual `exit` closes stdin too.
        vars(builtins).update(get_ipython=lambda: self, display=display, exit=sys.exit, quit=sys.exit)
        vars(builtins).update({SHOWN: self.keep}, Out=self.outputs, _oh=self.outputs)
        if "DISPLAY" not in os.environ:
            os.environ.setdefault("MPLBACKEND", "Agg")
        # Idle threads would use up the time limit.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        warnings.filterwarnings("ignore", ".*non-(GUI|interactive)")
        sys.meta_path.insert(0, StandIns(REPLACED, self))
        sys.meta_path.append(StandIns(OPTIONAL, self))
        sys.path.append(os.getcwd())

    def keep(self, value: object) -> None:
        """Among the builtins, so that a notebook's own `_` comes first."""
        if value is not None and not issubclass(type(value), Idle):
            self.shown = [value, *self.shown[:2]]
            vars(builtins).update(zip(("_", "__", "___"), self.shown))
            for number in self.numbers:
                self.outputs[number] = vars(builtins)[f"_{number}"] = value

    def expanded(self, line: str) -> str:
        """`$name` and `{name}` stand for the notebook's variables."""
        return re.sub(
            r"\$(\w+)|\$?\{(\w+)\}", lambda found: str(self.user_ns.get(found[1] or found[2], found[0])), line
        )

    def run_line_magic(self, name: str, line: str) -> object:
        magic: Callable[[str], object] = getattr(self, f"magic_{name}")
        return magic(line)

    def run_cell_magic(self, name: str, line: str, body: str) -> None:
        """Only a notebook that was exported as Python calls this."""
        if name in ("time", "capture", "prun"):
            exec(body, self.user_ns)
        self.write_file(name, line, body)
        self.run_script(name, line, body)

    def run_script(self, magic: str, line: str, body: str) -> None:
        program = line if magic == "script" else "bash" if magic in ("!", "system", "sx") else magic
        if magic != "script" and program not in ("bash", "sh", "python", "python3", "perl", "ruby"):
            return
        body = re.sub(f"(?m)^{re.escape(ASIDE)}", "", body)
        if line and magic != "script":
            self.not_run.append((f"%%{magic} {line}", BaseException))
        elif program in ("bash", "sh"):
            self.run_other(body, BaseException)
        # `%%script false` is how people turn a cell off.
        elif program.partition(" ")[0] not in ("false", "true", "echo"):
            self.run_other(f"{program} <<'END_OF_CELL'\n{body}\nEND_OF_CELL", BaseException)

    def run_other(self, script: str, harm: type[BaseException] | None) -> Lines:
        """It may take any time and change any file, so only a second try runs it, which the grader may discard."""
        if download := re.search(rf"{START}(?:{DOWNLOADS}) .*", script):
            self.not_run.append((download[0], FileNotFoundError))
        rest = re.sub(rf"{START}(?:{IDLE_COMMANDS}|{DOWNLOADS})(?!\S)", " :", script)
        words = set(re.findall(rf"{START}([^\s;&|#]+)", rest))
        if words <= {":", *(() if ">" in rest else READING_COMMANDS)}:
            return Lines()
        lines, has_worked = output_of(rest, "/bin/bash") if "GABARITO_SHELL" in os.environ else (Lines(), False)
        if not has_worked:
            self.not_run.append((script, harm))
        return lines

    def write_file(self, magic: str, line: str, body: str) -> None:
        if magic not in ("writefile", "file"):
            return
        import shlex

        *flags, path = shlex.split(line)
        if not path.endswith(".py"):
            body = re.sub(f"(?m)^{re.escape(ASIDE)}", "", body)
        path = path.replace("/content/", "", 1)
        if ("-a" in flags or "--append" in flags) and os.path.exists(path):
            with open(path, encoding="utf-8") as file:
                body = file.read() + body
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        # What is there may be a link to a file that cannot be changed.
        if os.path.islink(path):
            os.unlink(path)
        with open(path, "w", encoding="utf-8") as file:
            file.write(body)
        importlib.invalidate_caches()

    def magic_time(self, line: str) -> None:
        exec(line, self.user_ns)

    def magic_run(self, line: str) -> None:
        import runpy

        for path in [word.strip("\"'") for word in line.split() if word.strip("\"'").endswith(".py")][:1]:
            found = runpy.run_path(path, self.user_ns if "-i" in line.split() else None, "__main__")
            self.user_ns.update({name: value for name, value in found.items() if not name.startswith("__")})

    def magic_pylab(self, line: str) -> None:
        exec("from pylab import *; import matplotlib, numpy, numpy as np, matplotlib.pyplot as plt", self.user_ns)

    def magic_env(self, line: str) -> None:
        name, _, value = line.partition("=" if "=" in line else " ")
        if value:
            os.environ[name.strip()] = value.strip()

    def magic_cd(self, line: str) -> None:
        path, before = re.sub("^-q ", "", self.expanded(line)).strip("\"' ").replace("\\ ", " "), os.getcwd()
        if f"{path}/".startswith("/content/"):
            os.chdir(self.home)
            path = local_path(path)
        folder = self.previous_folder if path == "-" else os.path.abspath(path)
        # Any other folder is one of its author's computer, whose files are provided here.
        if os.path.isdir(folder) and f"{folder}/".startswith(f"{self.home}/"):
            os.chdir(folder)
            sys.path.append(folder)
            self.previous_folder = before

    def shell(self, line: str, commands: tuple[str, ...], harm: type[BaseException] | None) -> Lines:
        if line.partition(" ")[0] not in commands:
            return self.run_other(self.expanded(line), harm)
        return output_of(self.expanded(line), "/bin/sh")[0]

    def magic_system(self, line: str) -> None:
        self.shell(line, FILE_COMMANDS + READING_COMMANDS if ">" in line else FILE_COMMANDS, BaseException)

    def magic_sx(self, line: str) -> Lines:
        return self.shell(line, FILE_COMMANDS + READING_COMMANDS, None)

    system, getoutput = magic_system, magic_sx
