"""How recorte_retangular is tried."""

from __future__ import annotations

from typing import Any


def is_whole_program(student: Any) -> bool:
    return bool(student.reads_stdin_when_imported())


def drive_recorte_retangular(record: Any) -> None:
    rows = int(input().split()[0])
    matriz = [[int(value) for value in input().split()] for _ in range(rows)]
    given = [matriz, *matriz]
    result = record.call(matriz)
    record.returns(result)
    record.leaves("matriz", matriz)
    lists = [*given, result, *(result if isinstance(result, list) else [])]
    record.shares("matriz", len({id(each) for each in lists}) < len(lists))
