#include <stdio.h>
#include <stdlib.h>
#include "minecraft.h"

int main(void) {
    long m, n, s, minerado = 0, diamante = 0, ouro = 0, ferro = 0;
    float t;
    scanf("%ld %ld %ld %f", &m, &n, &s, &t);
    for (long p = 0; p < m; p++)
        for (long q = p; q < p + n; q++)
            for (long r = q; r <= q + (s * (202 + q) + 12345 + q) % 256; r++) {
                long tipo = (s * (202 + r) + r) % 33;
                if (tipo > 20) continue;
                else if (tipo < 1) diamante++;
                else if (tipo < 3) ouro++;
                else if (tipo < 6) ferro++;
                minerado++;
            }
    printf("Total de Blocos: %ld\nTempo total: %.2fs\n", minerado, minerado * t);
    printf("Diamantes: %ld\nOuros: %ld\nFerros: %ld\n", diamante, ouro, ferro);
    return 0;
}
