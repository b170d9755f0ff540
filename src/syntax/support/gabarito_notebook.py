"""Runs a notebook's cells in order. One that fails ends there and says so on stderr, and the others still run."""

from __future__ import annotations

import ast
import builtins
import contextlib
import io
import linecache
import os
import re
import sys
import time

from gabarito_cells import MARKER, NOT_RUN, Cell, bearing_on, bring_from_colab, cells_of, variables_in
from gabarito_kernel import SHOWN, Idle, Kernel
from gabarito_top_level import GIVEN_UP, GivenUp, Input, TopLevel, execute, is_definition, let_through

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

__tracebackhide__ = True
# How people restart a kernel. It would take every other cell with it.
RESTART = re.compile(r"os\._exit\(|os\.kill\(os\.getpid\(\)")
SECONDS_BETWEEN_LOOKS = 0.01


class Stopped(GivenUp):
    """Ends a statement that seems endless. The grader knows this name."""


class NotRun(Exception):
    """Tells of a shell command that was left out, or failed. The grader knows this name."""


@contextlib.contextmanager
def watched(started: float) -> Iterator[None]:
    """Only after a run that passed a limit. A statement may then take a part of what is left of each."""
    if "GABARITO_LIMITS" not in os.environ:
        yield
        return
    import resource
    import signal

    def memory() -> int:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024

    most_cpu, most_wall, most_memory = map(float, os.environ["GABARITO_LIMITS"].split())
    cpu, wall, held = time.process_time(), time.monotonic(), memory()

    def look(*_: object) -> None:
        used, waited = time.process_time() - cpu, time.monotonic() - wall
        # On a busy machine, the clock runs on for a cell that is working too.
        is_asleep = waited > (most_wall - (wall - started)) / 3 and used < waited / 25
        if used > (most_cpu - cpu) / 3 or is_asleep or memory() - held > (most_memory - held) / 3:
            raise Stopped("it ran past a limit")

    signal.signal(signal.SIGALRM, look)
    signal.setitimer(signal.ITIMER_REAL, SECONDS_BETWEEN_LOOKS, SECONDS_BETWEEN_LOOKS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def tell_of(cell: Cell, line: int, error: BaseException) -> None:
    """A framework may have captured stderr, and its reporter keeps the real one."""
    words = error.msg if isinstance(error, SyntaxError) else str(error).strip().partition("\n")[0]
    kind = "EOFError" if type(error) is GivenUp else type(error).__name__
    code = "" if isinstance(error, NotRun) else linecache.getline(cell.file, line).strip()
    said = (
        f"{os.path.basename(cell.file)}:{line}: {kind}: {words[:200]}".rstrip(": ")
        + f"\n    {code[:200]}".rstrip()
        + "\n"
    )
    with contextlib.suppress(OSError):
        os.write(getattr(sys.modules.get("gabarito_events"), "STDERR", 2), said.encode(errors="backslashreplace"))


class Notebook:
    def __init__(self, path: str, name: str, text: str) -> None:
        """`path` is the file that stands for it, and `name` is what its author calls it."""
        self.cells = cells_of(text, os.path.join(os.path.dirname(path), name), os.path.basename(path))
        self.tree = ast.Module([statement for cell in self.cells for statement in cell.statements], [])
        if "/content" in text:
            # After a `%cd`, only a whole path still leads there.
            bring_from_colab(self.tree, os.getcwd() if re.search(r"run_line_magic\(.cd\b", text) else "")
        self.flags, self.started = 0, time.monotonic()
        # A Python file need not show where its cells end.
        self.has_cells = len(self.cells) > 1 or bool(MARKER.match(text))
        self.stopped: set[Cell] = set()
        self.ended: set[Cell] = set()
        # The statements that could not run as in Jupyter, such as those that ask for input under tests.
        self.hindered: set[ast.stmt] = set()
        self.untold: list[tuple[Cell, int, str, type[BaseException] | None]] = []
        # Keeping every output costs memory, so only a notebook that may read them does.
        self.numbers = numbers_of(self.cells) if re.search(r"\b(?:Out|_oh|_\d+)\b", text) else {}

    def begin(self, namespace: dict[str, Any]) -> None:
        let_through(self.tree)
        setattr(builtins, GIVEN_UP, GivenUp)
        self.namespace, self.kernel = namespace, Kernel(namespace)
        self.kernel.install()

    def open_cell(self, cell: Cell) -> None:
        """All that comes before its statements."""
        self.kernel.numbers = self.numbers.get(cell, [])
        if cell.error:
            tell_of(cell, getattr(cell.error, "lineno", None) or 1, cell.error)
        try:
            self.kernel.write_file(cell.magic, cell.arguments, cell.body)
            if NOT_RUN.isdisjoint(cell.labels):
                self.kernel.run_script(cell.magic, cell.arguments, cell.body)
        except (OSError, ValueError) as error:
            tell_of(cell, 1, error)
        self.tell_of_commands(cell, 1, None)

    def tell_of_commands(self, cell: Cell, line: int, error: BaseException | None) -> None:
        """A whole program's stderr may be compared, so there it waits for an error that may come of the command."""
        self.untold += [(cell, line, *command) for command in self.kernel.not_run]
        self.kernel.not_run.clear()
        for entry in self.untold[:]:
            place, number, command, harm = entry
            if harm is None or isinstance(error, harm) or (harm is BaseException and "gabarito_events" in sys.modules):
                tell_of(place, number, NotRun(command))
                self.untold.remove(entry)

    def attempt(self, cell: Cell, statement: ast.stmt) -> BaseException | None:
        """Returns what ended it. As in Jupyter, that ends its cell too, unless the grader may be the cause."""
        is_restart = isinstance(statement, ast.Expr) and RESTART.match(linecache.getline(cell.file, statement.lineno))
        if is_restart or cell in self.ended:
            return None
        # Each further call of an endless function would take time from the cells that do not need it.
        if cell in self.stopped and not is_definition(statement):
            self.hindered.add(statement)
            return None
        reads = Input.reads
        error = self.run_and_tell(cell, statement)
        met_stand_in = isinstance(error, (TypeError, ValueError)) and f"'{Idle.__name__}'" in str(error)
        if Input.reads > reads or isinstance(error, Stopped) or met_stand_in:
            self.hindered.add(statement)
        elif error is not None and self.has_cells and not self.depends_on_hindered(statement):
            self.ended.add(cell)
        return error

    def depends_on_hindered(self, statement: ast.stmt) -> bool:
        named, _ = variables_in(statement)
        return bool(self.hindered) and not self.hindered.isdisjoint(bearing_on(named, self.tree.body))

    def run_and_tell(self, cell: Cell, statement: ast.stmt) -> BaseException | None:
        is_captured, events = cell.magic == "capture", sys.modules.get("gabarito_events")
        if events:
            events.tell("cell", "begins")
        try:
            with contextlib.redirect_stdout(io.StringIO()) if is_captured else contextlib.nullcontext():
                self.execute(cell, statement)
        except SystemExit as error:
            # A test may miss what the rest of the cell would have defined.
            if events and statement is not cell.statements[-1]:
                tell_of(cell, line_in(cell, statement, error), error)
            return error
        except BaseException as error:
            if isinstance(error, Stopped):
                self.stopped.add(cell)
            tell_of(cell, line_in(cell, statement, error), error)
            self.tell_of_commands(cell, statement.lineno, error)
            return error
        finally:
            self.tell_of_commands(cell, statement.lineno, None)
            if events:
                events.tell("cell", "ends")
        return None

    def execute(self, cell: Cell, statement: ast.stmt) -> None:
        # An import may be slow, but it ends.
        is_import = isinstance(statement, (ast.Import, ast.ImportFrom))
        if isinstance(statement, ast.Expr) and statement is cell.statements[-1] and not is_silenced(cell, statement):
            shown = ast.Expr(ast.Call(ast.Name(SHOWN, ast.Load()), [statement.value], []))
            statement = ast.fix_missing_locations(ast.copy_location(shown, statement))
        with contextlib.nullcontext() if is_import else watched(self.started):
            self.flags = execute([statement], cell.file, self.namespace, self.flags | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)

    def load(self, namespace: dict[str, Any], is_skipped: Callable[[ast.stmt, bool], bool]) -> None:
        """For what it defines. `is_skipped` is told whether anything has failed so far."""
        self.begin(namespace)
        has_failed = False
        for cell in self.cells:
            self.open_cell(cell)
            for statement in cell.statements:
                is_left_out = is_skipped(statement, has_failed)
                # In Jupyter, `__name__` would be "__main__".
                if is_left_out or (isinstance(statement, ast.If) and "__name__" in variables_in(statement)[0]):
                    self.hindered.add(statement)
                has_failed |= is_left_out or self.attempt(cell, statement) is not None

    def run(self, namespace: dict[str, Any]) -> None:
        """As a whole program. Where a cell goes on after a failure, it only defines."""
        self.begin(namespace)
        for cell in self.cells:
            self.open_cell(cell)
            has_ended = False
            for statement in cell.statements:
                error = None if has_ended and not is_definition(statement) else self.attempt(cell, statement)
                # An exit on some condition, or at the end, is the program's own. A bare one only ends its cell.
                is_bare = isinstance(statement, (ast.Expr, ast.Raise)) and statement is not self.tree.body[-1]
                if isinstance(error, SystemExit) and not is_bare:
                    raise error
                has_ended |= error is not None and not is_definition(statement)


def numbers_of(cells: list[Cell]) -> dict[Cell, list[int]]:
    """`Out[n]` is of the cell that its author last ran as `n`. With no such cell, it is as after "Run all"."""
    taken = {cell.count for cell in cells}
    in_order = enumerate((cell for cell in cells if cell.source.strip()), 1)
    return {cell: [own for own in (cell.count, place not in taken and place) if own] for place, cell in in_order}


def is_silenced(cell: Cell, statement: ast.stmt) -> bool:
    return linecache.getline(cell.file, statement.end_lineno or 0).rstrip().endswith(";")


def line_in(cell: Cell, statement: ast.stmt, error: BaseException) -> int:
    """The innermost of the cell's own lines that led to it. A loop is stopped at any, so its first stands for it."""
    line, step = statement.lineno, error.__traceback__
    while step and not isinstance(error, Stopped):
        line = step.tb_lineno if step.tb_frame.f_code.co_filename == cell.file else line
        step = step.tb_next
    return line


def start(namespace: dict[str, Any]) -> None:
    """Called by the file that stands for the notebook, when Python itself runs or imports that."""
    path, held = namespace["__file__"], namespace.pop("__notebook__")
    if namespace["__name__"] == "__main__":
        Notebook(path, held["name"], held["text"]).run(namespace)
    else:
        TopLevel(path).run(namespace, skips_main=True)
