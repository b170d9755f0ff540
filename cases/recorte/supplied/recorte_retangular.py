from __future__ import annotations


def recorte_retangular(matriz: list[list[int]]) -> list[list[int]]:
    rows = [number for number, row in enumerate(matriz) if any(row)]
    columns = [number for number, column in enumerate(zip(*matriz)) if any(column)]
    return [row[columns[0] : columns[-1] + 1] for row in matriz[rows[0] : rows[-1] + 1]]
