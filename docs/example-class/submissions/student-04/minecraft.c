#include <stdio.h>
#include <stdlib.h>
#include "minecraft.h"

#define PARA(i, limite) for (int i = 0; i < (limite); i += 1)
#define NOVO(tipo, quantos) malloc(sizeof(tipo) * (quantos))

int **calcularAltitudes(int m, int n, int seed) {
    int **r = NOVO(int *, n);
    PARA(x, m) { r[x] = NOVO(int, n); }
    PARA(x, m) { PARA(z, n) { r[x][z] = ((seed + 1) * (x + z) + 202 * seed + 12345) % 256; } }
    return r;
}

Bloco ***criarMundo(int m, int n, int **altitudes, int seed) {
    Bloco ***r = NOVO(Bloco **, n);
    PARA(x, m) { r[x] = NOVO(Bloco *, n); }
    PARA(x, m) { PARA(z, n) { r[x][z] = NOVO(Bloco, 256); } }
    PARA(x, m) { PARA(z, n) { PARA(y, 256) { r[x][z][y] = ((seed + 1) * (x + y + z) + 202 * seed) % 33; } } }
    return r;
}

double explorarMundo(Bloco ***mundo, int m, int n, int **altitudes, double tempoPorBloco,
                     int *qtdDiamante, int *qtdOuro, int *qtdFerro, int *qtdBlocos) {
    int *destino[] = {qtdDiamante, qtdOuro, qtdOuro, qtdFerro, qtdFerro, qtdFerro};
    double gasto = 0.0;
    PARA(x, m) { PARA(z, n) { PARA(y, altitudes[x][z] + 1) {
        const Bloco b = mundo[x][z][y];
        if (b >= 21) continue;
        if (b < 6) destino[b][0] += 1;
        qtdBlocos[0] += 1;
        gasto += tempoPorBloco;
    } } }
    return gasto;
}

int main(void) {
    static int dim[2], semente, conta[4];
    static double segundos;
    const char *rotulo[] = {"Diamantes", "Ouros", "Ferros"};
    if (4 > scanf("%d %d %d %lg", &dim[0], &dim[1], &semente, &segundos)) abort();
    int **a = calcularAltitudes(dim[0], dim[1], semente);
    Bloco ***b = criarMundo(dim[0], dim[1], a, semente);
    segundos = explorarMundo(b, dim[0], dim[1], a, segundos, &conta[0], &conta[1], &conta[2], &conta[3]);
    printf("%s: %d\n%s: %.2fs\n", "Total de Blocos", conta[3], "Tempo total", segundos);
    PARA(i, 3) { printf("%s: %d\n", rotulo[i], conta[i]); }
    PARA(x, dim[0]) { PARA(z, dim[1]) { free(b[x][z]); } free(b[x]); free(a[x]); }
    free(a);
    free(b);
    return 0;
}
