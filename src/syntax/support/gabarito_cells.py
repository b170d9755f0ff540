"""Cuts a notebook's script into its cells, and parses each by itself."""

from __future__ import annotations

import ast
import linecache
import os
import re

from gabarito_top_level import DEFINITIONS

MARKER = re.compile(r"# %% \[cell (\d+)\](.*)")
# Where Jupyter's exports, and editors, part the cells of a Python file.
EXPORTED = re.compile(r"# ?(?:In ?\[[\d ]*\]:|%%( |$))")
COUNT = re.compile(r"In ?\[(\d+)\]")
ASIDE = "#| "
MAGIC = re.compile(r"\A((?:[ \t]*(?:#.*)?\n)*?)#\| %%(\w+|!)(.*)\n")
# Jupyter's tools run no cell with one of these tags.
NOT_RUN = {"skip-execution", "otter_ignore"}


class Cell:
    def __init__(self, file: str, source: str, labels: list[str], module: str) -> None:
        """`file` is its name in tracebacks, and `module` is the name of the file that the notebook stands for."""
        self.file, self.source, self.labels = file, source, [label for label in labels if not COUNT.match(label)]
        # Its number when its author last ran it. An export has that in its first line.
        count = COUNT.search(" ".join(labels)) or re.match(rf"\s*# ?{COUNT.pattern}:", source)
        self.count = int(count[1]) if count else None
        self.statements: list[ast.stmt] = []
        self.error: Exception | None = None
        magic = MAGIC.match(source)
        self.magic, self.arguments = (magic[2], magic[3].strip()) if magic else ("", "")
        self.body = source[magic.end() :] if magic else source
        writes = self.magic in ("writefile", "file")
        is_module = writes and os.path.basename(self.arguments.strip("\"'")) == module
        if (is_module or not writes) and self.magic != "timeit" and NOT_RUN.isdisjoint(labels):
            self.parse()

    def parse(self) -> None:
        lines = [line for line in self.source.split("\n") if not line.endswith("  #| left open")]
        # IPython forgives a cell that is indented as a whole.
        first = next((line for line in lines if line.strip() and not line.lstrip().startswith("#")), "")
        margin = first[: len(first) - len(first.lstrip())]
        code = re.sub(f"(?m)^{margin}", "", "\n".join(lines))
        try:
            tree = ast.parse(code, self.file)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            self.error = error
            return
        self.statements = tree.body


def variables_in(statement: ast.stmt) -> tuple[set[str], set[str]]:
    """Those that it names, and those of them that it sets."""
    nodes = list(ast.walk(statement))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    defined = {node.name for node in nodes if isinstance(node, DEFINITIONS)}
    assigned = {name.id for name in names if not isinstance(name.ctx, ast.Load)}
    return defined | {name.id for name in names}, defined | assigned


def bearing_on(words: set[str], statements: list[ast.stmt]) -> list[ast.stmt]:
    """Those that may change a variable among `words`, if only through an alias or a function."""
    variables = {statement: variables_in(statement) for statement in statements}
    own = {name for _, assigned in variables.values() for name in assigned}
    reached = own & words
    while True:
        found = [statement for statement in statements if reached & variables[statement][0]]
        wider = own & {name for statement in found for name in variables[statement][0]}
        if wider <= reached:
            return found
        reached |= wider


def local_path(path: str, is_whole: bool = True) -> str:
    """The data that its author kept under /content, or on their Drive, is in the working folder here."""
    parts = path.split("/")[2:] or ["."]
    endings = ("/".join(parts[first:]) for first in range(len(parts)))
    is_folder = is_whole and "." not in parts[-1] and not path.endswith("/")
    return next(filter(os.path.exists, endings), "." if is_folder else f"./{parts[-1]}")


def bring_from_colab(tree: ast.Module, folder: str) -> None:
    # In an f-string, more of the path may follow.
    pieces = {piece for node in ast.walk(tree) if isinstance(node, ast.JoinedStr) for piece in node.values[:-1]}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and f"{node.value}/".startswith("/content/"):
            node.value = os.path.join(folder, local_path(node.value, is_whole=node not in pieces))


def remember(file: str, text: str) -> None:
    """Tracebacks and `inspect` then find its lines."""
    linecache.cache[file] = (len(text), None, [f"{line}\n" for line in text.split("\n")], file)


def cells_of(text: str, file: str, module: str) -> list[Cell]:
    if MARKER.match(text):
        parts = re.split(f"(?m)^{MARKER.pattern}\n", text)[1:]
        cells = [
            Cell(f"{file}:cell {number}", source, labels.split(), module)
            for number, labels, source in zip(parts[::3], parts[1::3], parts[2::3])
        ]
        for cell in cells:
            remember(cell.file, cell.source)
        return cells
    remember(file, text)
    lines = text.split("\n")
    starts = [0, *(number for number, line in enumerate(lines) if EXPORTED.match(line))]
    spans = zip(starts, [*starts[1:], len(lines)])
    # Blank lines keep each part at its place in the file.
    return [Cell(file, "\n" * start + "\n".join(lines[start:end]), [], module) for start, end in spans]
