#include <stdio.h>
#include <stdlib.h>
#include "minecraft.h"

static void *reservar(size_t quantos, size_t tamanho) {
    void *memoria = malloc(quantos * tamanho);
    if (memoria == NULL) {
        fprintf(stderr, "sem memória\n");
        exit(EXIT_FAILURE);
    }
    return memoria;
}

static long mistura(long semente, long soma) { return semente * (202 + soma) + soma; }

int **calcularAltitudes(int m, int n, int seed) {
    int **linhas = reservar(m, sizeof(int *));
    for (int a = m - 1; a >= 0; a--) linhas[a] = reservar(n, sizeof(int));
    for (int b = n - 1; b >= 0; b--)
        for (int a = m - 1; a >= 0; a--) linhas[a][b] = (mistura(seed, a + b) + 12345) % 256;
    return linhas;
}

static Bloco *criarColuna(int seed, int base, int topo) {
    Bloco *coluna = reservar(topo + 1, sizeof(Bloco));
    for (; topo >= 0; topo--) coluna[topo] = mistura(seed, base + topo) % 33;
    return coluna;
}

Bloco ***criarMundo(int m, int n, int **altitudes, int seed) {
    Bloco ***planos = reservar(m, sizeof(Bloco **));
    for (int a = m - 1; a >= 0; a--) {
        planos[a] = reservar(n, sizeof(Bloco *));
        for (int b = n - 1; b >= 0; b--) planos[a][b] = criarColuna(seed, a + b, altitudes[a][b]);
    }
    return planos;
}

double explorarMundo(Bloco ***mundo, int m, int n, int **altitudes, double tempoPorBloco,
                     int *qtdDiamante, int *qtdOuro, int *qtdFerro, int *qtdBlocos) {
    int vistos[33] = {0};
    for (int a = m - 1; a >= 0; a--)
        for (int b = n - 1; b >= 0; b--)
            for (int c = altitudes[a][b]; c >= 0; c--) vistos[mundo[a][b][c]] += 1;
    *qtdDiamante = vistos[0];
    *qtdOuro = vistos[1] + vistos[2];
    *qtdFerro = vistos[3] + vistos[4] + vistos[5];
    *qtdBlocos = 0;
    for (int tipo = 20; tipo >= 0; tipo--) *qtdBlocos += vistos[tipo];
    return tempoPorBloco * *qtdBlocos;
}

int main(void) {
    int largura, fundo, semente, d, o, f, total;
    double t;
    if (scanf("%d %d", &largura, &fundo) < 2 || scanf("%d", &semente) < 1 || scanf("%lf", &t) < 1) return EXIT_FAILURE;
    int **relevo = calcularAltitudes(largura, fundo, semente);
    t = explorarMundo(criarMundo(largura, fundo, relevo, semente), largura, fundo, relevo, t, &d, &o, &f, &total);
    printf("Total de Blocos: %i\nTempo total: %.2lfs\n", total, t);
    printf("Diamantes: %i\nOuros: %i\nFerros: %i\n", d, o, f);
    return EXIT_SUCCESS;
}
