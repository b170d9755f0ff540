# O corretor fornece / The grader supplies:
#   CAIXA, JOGADOR, PAREDE, VAZIO, BAIXO, CIMA, DIR, ESQ, carregaMapa(), imprimeMapa(mapa)


def achaJogador(mapa: list[list[str]]) -> tuple[int, int] | None:
    raise NotImplementedError


def moveJogador(mapa: list[list[str]], mov: str) -> tuple[bool, bool, int, int]:
    raise NotImplementedError


def main() -> None:
    raise NotImplementedError
