from __future__ import annotations


def achaJogador(mapa: list[list[str]]) -> tuple[int, int] | tuple[None, None]:
    for number, row in enumerate(mapa):
        if "@" in row:
            return number, row.index("@")
    return None, None
