/* Wrong: keeps the times in floats. */
#include <stdio.h>
#include <stdlib.h>

#include "minecraft.h"

#define ALTURA 256

static Bloco tipoDoBloco(int valor) {
    if (valor == 0) return DIAMANTE;
    if (valor <= 2) return OURO;
    if (valor <= 5) return FERRO;
    if (valor <= 11) return PEDRA;
    if (valor <= 20) return TERRA;
    if (valor <= 23) return VAZIO;
    if (valor <= 28) return AGUA;
    return LAVA;
}

int **calcularAltitudes(int m, int n, int seed) {
    int **altitudes = malloc(m * sizeof(int *));
    for (int x = 0; x < m; x++) {
        altitudes[x] = malloc(n * sizeof(int));
        for (int z = 0; z < n; z++)
            altitudes[x][z] = (seed * (202 + x + z) + 12345 + x + z) % 256;
    }
    return altitudes;
}

Bloco ***criarMundo(int m, int n, int **altitudes, int seed) {
    Bloco ***mundo = malloc(m * sizeof(Bloco **));
    for (int x = 0; x < m; x++) {
        mundo[x] = malloc(n * sizeof(Bloco *));
        for (int z = 0; z < n; z++) {
            mundo[x][z] = malloc(ALTURA * sizeof(Bloco));
            for (int y = 0; y < ALTURA; y++) {
                int valor = y > altitudes[x][z] ? 21 : (seed * (202 + x + y + z) + x + y + z) % 33;
                mundo[x][z][y] = tipoDoBloco(valor);
            }
        }
    }
    return mundo;
}

double explorarMundo(Bloco ***mundo, int m, int n, int **altitudes, double tempoPorBloco,
                     int *qtdDiamante, int *qtdOuro, int *qtdFerro, int *qtdBlocos) {
    for (int x = 0; x < m; x++)
        for (int z = 0; z < n; z++)
            for (int y = 0; y <= altitudes[x][z]; y++) {
                Bloco bloco = mundo[x][z][y];
                if (bloco <= TERRA) (*qtdBlocos)++;
                if (bloco == DIAMANTE) (*qtdDiamante)++;
                if (bloco == OURO) (*qtdOuro)++;
                if (bloco == FERRO) (*qtdFerro)++;
            }
    return *qtdBlocos * tempoPorBloco;
}

static void liberar(Bloco ***mundo, int **altitudes, int m, int n) {
    for (int x = 0; x < m; x++) {
        for (int z = 0; z < n; z++) free(mundo[x][z]);
        free(mundo[x]);
        free(altitudes[x]);
    }
    free(mundo);
    free(altitudes);
}

int main(void) {
    int m, n, seed;
    float tempoPorBloco;
    if (scanf("%d %d %d %f", &m, &n, &seed, &tempoPorBloco) != 4) return 1;

    int diamantes = 0, ouros = 0, ferros = 0, blocos = 0;
    int **altitudes = calcularAltitudes(m, n, seed);
    Bloco ***mundo = criarMundo(m, n, altitudes, seed);
    float tempo = explorarMundo(mundo, m, n, altitudes, tempoPorBloco, &diamantes, &ouros, &ferros, &blocos);

    printf("Total de Blocos: %d\n", blocos);
    printf("Tempo total: %.2fs\n", tempo);
    printf("Diamantes: %d\n", diamantes);
    printf("Ouros: %d\n", ouros);
    printf("Ferros: %d\n", ferros);
    liberar(mundo, altitudes, m, n);
    return 0;
}
