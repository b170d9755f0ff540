# Wrong: the player is lifted before the push is known to be valid.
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
    mapa[lin][col] = VAZIO
    empurrou = mapa[nlin][ncol] == CAIXA
    if empurrou:
        if mapa[nlin + dlin][ncol + dcol] != VAZIO:
            return False, False, -1, -1
        mapa[nlin + dlin][ncol + dcol] = CAIXA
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
