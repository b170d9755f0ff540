# Wrong: takes the number of rows for the number of columns.
def recorte_retangular(matriz):
    nlin, ncol = len(matriz), len(matriz)
    cima, baixo, esq, dir = nlin, -1, ncol, -1
    for i in range(nlin):
        for j in range(ncol):
            if matriz[i][j] == 1:
                cima, baixo = min(cima, i), max(baixo, i)
                esq, dir = min(esq, j), max(dir, j)
    recorte = []
    for i in range(cima, baixo + 1):
        recorte.append(matriz[i][esq:dir + 1])
    return recorte
