#include <stdio.h>
#include <stdlib.h>

#include "minecraft.h"

/* Escreva aqui as três funções de minecraft.h. / Write the three functions of minecraft.h here. */

int main(void) {
    int m, n, seed;
    double tempoPorBloco;
    if (scanf("%d %d %d %lf", &m, &n, &seed, &tempoPorBloco) != 4) return 1;

    return 0;
}
