"""Tells the grader how each test goes. docs/unit-tests.md describes the lines."""

from __future__ import annotations

import contextlib
import os
import sys

# Out of the way of the code under test, and of what it starts.
LOG = os.dup(3)
os.close(3)
# A framework may capture it later. A notebook tells there of its cells that fail.
STDERR = os.dup(2)
with open(os.environ["GABARITO_TESTS"], encoding="utf-8") as listing:
    WANTED = set(listing.read().split("\n")) - {""}
# The name of a test of ours that must fail.
PLANTED = "(must fail)"


def one_line(text: str) -> str:
    return text.replace("\t", " ").replace("\n", " ").replace("\r", " ")


def is_wanted(name: str) -> bool:
    return not WANTED or one_line(name) in WANTED


def tell(event: str, name: str, summary: str = "", details: str = "") -> None:
    lines = [f"{event}\t{one_line(name)}\t{one_line(summary)}", *(f"say\t{line}" for line in details.splitlines()[-200:])]
    with open(LOG, "wb", closefd=False) as log:
        log.write("".join(f"{line}\n" for line in lines).encode(errors="backslashreplace"))


def leave() -> None:
    """A tidy exit is slow, and would wait for any thread that the program left running."""
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(Exception):
            stream.flush()
    os._exit(0)
