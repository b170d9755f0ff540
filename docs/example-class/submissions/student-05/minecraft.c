#include <stdio.h>
#include <stdlib.h>
#include "minecraft.h"

int **calcularAltitudes(int m, int n, int seed) {
    int **tabela = (int **)malloc(sizeof(int *) * m + sizeof(int) * m * n);
    int *proximo = (int *)(tabela + m);
    int i, j;
    for (i = 0; i < m; i = i + 1) {
        *(tabela + i) = proximo;
        for (j = 0; j < n; j = j + 1) *proximo++ = (seed * (i + j + 202) + (i + j + 12345)) % 256;
    }
    return tabela;
}

Bloco ***criarMundo(int m, int n, int **altitudes, int seed) {
    size_t ponteiros = m + m * n;
    Bloco ***tabela = (Bloco ***)malloc(sizeof(void *) * ponteiros + sizeof(Bloco) * 256 * m * n);
    Bloco **linha = (Bloco **)(tabela + m);
    Bloco *proximo = (Bloco *)(tabela + ponteiros);
    int i, j, k;
    for (i = 0; i < m; i = i + 1) {
        *(tabela + i) = linha;
        for (j = 0; j < n; j = j + 1) {
            *linha++ = proximo;
            for (k = i + j; k < i + j + 256; k = k + 1) *proximo++ = (seed * (k + 202) + k) % 33;
        }
    }
    return tabela;
}

double explorarMundo(Bloco ***mundo, int m, int n, int **altitudes, double tempoPorBloco,
                     int *qtdDiamante, int *qtdOuro, int *qtdFerro, int *qtdBlocos) {
    int i, j, k;
    for (i = 0; i < m; i = i + 1)
        for (j = 0; j < n; j = j + 1)
            for (k = 0; k <= altitudes[i][j]; k = k + 1) {
                switch (mundo[i][j][k]) {
                case 0: ++*qtdDiamante; break;
                case 1: case 2: ++*qtdOuro; break;
                case 3: case 4: case 5: ++*qtdFerro; break;
                default: if (mundo[i][j][k] > 20) continue;
                }
                ++*qtdBlocos;
            }
    return tempoPorBloco * (double)*qtdBlocos;
}

int main(int argc, char *argv[]) {
    struct { int m, n, seed, diamante, ouro, ferro, blocos; double tempo; } e = {0};
    scanf("%d %d\n%d\n%lf", &e.m, &e.n, &e.seed, &e.tempo);
    void *alturas = calcularAltitudes(e.m, e.n, e.seed);
    void *mundo = criarMundo(e.m, e.n, alturas, e.seed);
    e.tempo = explorarMundo(mundo, e.m, e.n, alturas, e.tempo, &e.diamante, &e.ouro, &e.ferro, &e.blocos);
    fprintf(stdout, "Total de Blocos: %d\nTempo total: %0.2fs\n", e.blocos, e.tempo);
    fprintf(stdout, "Diamantes: %d\nOuros: %d\nFerros: %d\n", e.diamante, e.ouro, e.ferro);
    free(mundo);
    free(alturas);
    return 0;
}
