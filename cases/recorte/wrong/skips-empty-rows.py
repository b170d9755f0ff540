# Wrong: a row of zeros inside the rectangle belongs to it.
def recorte_retangular(matriz):
    nlin, ncol = len(matriz), len(matriz[0])
    cima, baixo, esq, dir = nlin, -1, ncol, -1
    for i in range(nlin):
        for j in range(ncol):
            if matriz[i][j] == 1:
                cima, baixo = min(cima, i), max(baixo, i)
                esq, dir = min(esq, j), max(dir, j)
    recorte = []
    for i in range(cima, baixo + 1):
        if 1 in matriz[i]:
            recorte.append(matriz[i][esq:dir + 1])
    return recorte
