"""What the exam supplies, and how each of the three functions is tried."""

from __future__ import annotations

from typing import Any

TYPE_CHECKING = False
if TYPE_CHECKING:
    Mapa = list[list[str]]


def carregaMapa() -> Mapa:
    rows = list(iter(input, ""))
    width = max(map(len, rows))
    return [list(row.ljust(width)) for row in rows]


def imprimeMapa(mapa: Mapa) -> None:
    rule = "   " + "+---" * len(mapa[0]) + "+"
    lines = ["  " + "".join(f"{column:4}" for column in range(len(mapa[0]))), rule]
    for number, row in enumerate(mapa):
        lines += [f"{number:2} | {' | '.join(row)} |", rule]
    print("\n".join(lines))


GIVEN = {
    "CAIXA": "$",
    "JOGADOR": "@",
    "PAREDE": "#",
    "VAZIO": " ",
    "BAIXO": "b",
    "CIMA": "c",
    "DIR": "d",
    "ESQ": "e",
    "carregaMapa": carregaMapa,
    "imprimeMapa": imprimeMapa,
}


def is_whole_program(student: Any) -> bool:
    return "carregaMapa" in student.defined


def as_tuple(value: object, kinds: tuple[type, ...]) -> object:
    """A list unpacks as a tuple does, and 1 tests as True does, so neither is held against a student."""
    if not isinstance(value, (list, tuple)) or len(value) != len(kinds):
        return value
    return tuple(kind(item) if item in (0, 1) else item for kind, item in zip(kinds, value))


def drive_main(record: Any) -> None:
    record.run_as_program()


def drive_achaJogador(record: Any) -> None:
    mapa = carregaMapa()
    without_player = [[" " if cell == "@" else cell for cell in row] for row in mapa]
    for argument in (mapa, without_player):
        found = as_tuple(record.call(argument), (int, int))
        # With no player, the exam says None and shows (None, None).
        record.returns(None if found == (None, None) else found)
        record.leaves("mapa", argument)


def drive_moveJogador(record: Any) -> None:
    start = carregaMapa()
    for moves in (input(), *"bcde"):
        mapa = [row[:] for row in start]
        for move in moves:
            record.returns(as_tuple(record.call(mapa, move), (bool, bool, int, int)))
            record.leaves("mapa", mapa)
