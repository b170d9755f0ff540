# Right: it loads and draws the map itself, so it is graded as a whole program.
CAIXA, JOGADOR, PAREDE, VAZIO = "$", "@", "#", " "
BAIXO, CIMA, DIR, ESQ = "b", "c", "d", "e"


def carregaMapa():
    linhas = []
    linha = input()
    while linha != "":
        linhas.append(linha)
        linha = input()
    largura = max(len(linha) for linha in linhas)
    return [list(linha + VAZIO * (largura - len(linha))) for linha in linhas]


def imprimeMapa(mapa):
    traco = "   " + "+---" * len(mapa[0]) + "+"
    print("  " + "".join("%4d" % col for col in range(len(mapa[0]))))
    print(traco)
    for lin in range(len(mapa)):
        print("%2d " % lin + "".join("| %s " % casa for casa in mapa[lin]) + "|")
        print(traco)


def achaJogador(mapa):
    for lin in range(len(mapa)):
        for col in range(len(mapa[0])):
            if mapa[lin][col] == JOGADOR:
                return lin, col
    return None


def moveJogador(mapa, mov):
    dlin, dcol = {BAIXO: (1, 0), CIMA: (-1, 0), DIR: (0, 1), ESQ: (0, -1)}[mov]
    lin, col = achaJogador(mapa)
    nlin, ncol = lin + dlin, col + dcol
    if mapa[nlin][ncol] == PAREDE:
        return False, False, -1, -1
    empurrou = mapa[nlin][ncol] == CAIXA
    if empurrou:
        if mapa[nlin + dlin][ncol + dcol] != VAZIO:
            return False, False, -1, -1
        mapa[nlin + dlin][ncol + dcol] = CAIXA
    mapa[lin][col] = VAZIO
    mapa[nlin][ncol] = JOGADOR
    return True, empurrou, nlin, ncol


def main():
    mapa = carregaMapa()
    print("Configuração inicial:")
    imprimeMapa(mapa)
    print("Posição inicial: %d, %d\n" % achaJogador(mapa))
    validos = ""
    for mov in input("Digite seus movimentos: "):
        valido, empurrou, lin, col = moveJogador(mapa, mov)
        if not valido:
            print(">>>> Movimento %s inválido\n" % mov)
            continue
        print("\n>>>> Movimento %s válido\n" % mov)
        imprimeMapa(mapa)
        if empurrou:
            print("O jogador moveu uma caixa")
        print("O jogador está na posição: %d, %d\n" % (lin, col))
        validos += mov.upper() if empurrou else mov
    print("Os movimentos válidos foram: ")
    print(validos)


main()
