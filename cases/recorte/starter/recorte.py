def recorte_retangular(matriz: list[list[int]]) -> list[list[int]]:
    raise NotImplementedError
