#include <stdio.h>
#include <stdlib.h>
#include "minecraft.h"

int main(void) {
    int m, n;
    scanf("%d %d", &m, &n);
    int altitudes[m][n];
    printf("Total de Blocos: %d\n", altitudes[0][0])
    return 0;
}
