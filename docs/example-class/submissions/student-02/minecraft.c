#include <stdio.h>
#include <stdlib.h>
#include "minecraft.h"

int **calcularAltitudes(int m, int n, int seed) {
    int **h = calloc(m, sizeof *h), i = 0;
    while (i < m * n) {
        if (i % n == 0) h[i / n] = calloc(n, sizeof **h);
        int d = i / n + i % n;
        h[i / n][i % n] = (12345 + d + (d + 202) * seed) & 255;
        ++i;
    }
    return h;
}

Bloco ***criarMundo(int m, int n, int **altitudes, int seed) {
    Bloco ***w = calloc(m, sizeof *w);
    for (int i = 0; i != m * n; ++i) {
        if (!w[i / n]) w[i / n] = calloc(n, sizeof **w);
        Bloco *c = w[i / n][i % n] = calloc(256, sizeof *c);
        int top = altitudes[i / n][i % n], d = i / n + i % n + top;
        do c[top] = (d + (d + 202) * seed) % 33, --d; while (top--);
    }
    return w;
}

double explorarMundo(Bloco ***mundo, int m, int n, int **altitudes, double tempoPorBloco,
                     int *qtdDiamante, int *qtdOuro, int *qtdFerro, int *qtdBlocos) {
    for (int i = 0; i != m * n; ++i) {
        Bloco *c = mundo[i / n][i % n], *end = c + altitudes[i / n][i % n];
        for (; c <= end; ++c) {
            *qtdBlocos += *c < 21;
            *qtdDiamante += !*c;
            *qtdOuro += *c == 1 || *c == 2;
            *qtdFerro += *c > 2 && *c < 6;
        }
    }
    float total = (float)tempoPorBloco * *qtdBlocos;
    return total;
}

int main() {
    int m, n, s, q[4] = {0};
    float t;
    scanf("%d%d%d%f", &m, &n, &s, &t);
    int **h = calcularAltitudes(m, n, s);
    Bloco ***w = criarMundo(m, n, h, s);
    t = explorarMundo(w, m, n, h, t, q, q + 1, q + 2, q + 3);
    printf("Total de Blocos: %d\nTempo total: %.2fs\nDiamantes: %d\nOuros: %d\nFerros: %d\n", q[3], t, q[0], q[1], q[2]);
    while (m--) {
        for (int j = n; j--;) free(w[m][j]);
        free(w[m]), free(h[m]);
    }
    free(w), free(h);
}
