from __future__ import annotations


def moveJogador(mapa: list[list[str]], mov: str) -> tuple[bool, bool, int, int]:
    down, right = {"b": (1, 0), "c": (-1, 0), "d": (0, 1), "e": (0, -1)}.get(mov, (0, 0))
    start = next(number for number, cells in enumerate(mapa) if "@" in cells)
    row, column = start + down, mapa[start].index("@") + right
    pushed = mapa[row][column] == "$" and mapa[row + down][column + right] == " "
    if pushed:
        mapa[row + down][column + right] = "$"
    elif mapa[row][column] != " ":
        return False, False, -1, -1
    mapa[start][column - right] = " "
    mapa[row][column] = "@"
    return True, pushed, row, column
