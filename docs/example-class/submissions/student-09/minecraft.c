/* Laboratório de alocação dinâmica */
#include <stdio.h>
#include <stdlib.h>

#include "minecraft.h"

#define MAX_Y 256

static Bloco classifica(int v) {
    if (v == 0) return DIAMANTE;
    if (v <= 2) return OURO;
    if (v <= 5) return FERRO;
    if (v <= 11) return PEDRA;
    if (v <= 20) return TERRA;
    if (v <= 23) return VAZIO;
    if (v <= 28) return AGUA;
    return LAVA;
}

int **calcularAltitudes(int m, int n, int seed) {
    int **altitudes = malloc(m * sizeof(int *));
    for (int i = 0; i < m; i++) {
        altitudes[i] = malloc(n * sizeof(int));
        for (int j = 0; j < n; j++)
            altitudes[i][j] = (seed * (202 + i + j) + 12345 + i + j) % 256;
    }
    return altitudes;
}

Bloco ***criarMundo(int m, int n, int **altitudes, int seed) {
    Bloco ***mundo = malloc(m * sizeof(Bloco **));
    for (int i = 0; i < m; i++) {
        mundo[i] = malloc(n * sizeof(Bloco *));
        for (int j = 0; j < n; j++) {
            mundo[i][j] = malloc(MAX_Y * sizeof(Bloco));
            for (int k = 0; k < MAX_Y; k++) {
                int v = k > altitudes[i][j] ? 21 : (seed * (202 + i + k + j) + i + k + j) % 33;
                mundo[i][j][k] = classifica(v);
            }
        }
    }
    return mundo;
}

double explorarMundo(Bloco ***mundo, int m, int n, int **altitudes, double tempoPorBloco,
                     int *qtdDiamante, int *qtdOuro, int *qtdFerro, int *qtdBlocos) {
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k <= altitudes[i][j]; k++) {
                Bloco atual = mundo[i][j][k];
                if (atual <= TERRA) (*qtdBlocos)++;
                if (atual == DIAMANTE) (*qtdDiamante)++;
                if (atual == OURO) (*qtdOuro)++;
                if (atual == FERRO) (*qtdFerro)++;
            }
    return *qtdBlocos * tempoPorBloco;
}

static void limpa(Bloco ***mundo, int **altitudes, int m, int n) {
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < n; j++) free(mundo[i][j]);
        free(mundo[i]);
        free(altitudes[i]);
    }
    free(mundo);
    free(altitudes);
}

int main(void) {
    int m, n, seed;
    double tempoPorBloco;
    if (scanf("%d %d %d %lf", &m, &n, &seed, &tempoPorBloco) != 4) return 1;

    int diamantes = 0, ouros = 0, ferros = 0, blocos = 0;
    int **altitudes = calcularAltitudes(m, n, seed);
    Bloco ***mundo = criarMundo(m, n, altitudes, seed);
    double tempo = explorarMundo(mundo, m, n, altitudes, tempoPorBloco, &diamantes, &ouros, &ferros, &blocos);

    printf("Total de Blocos: %d\n", blocos);
    printf("Tempo total: %.2fs\n", tempo);
    printf("Diamantes: %d\n", diamantes);
    printf("Ouros: %d\n", ouros);
    printf("Ferros: %d\n", ferros);
    limpa(mundo, altitudes, m, n);
    return 0;
}
