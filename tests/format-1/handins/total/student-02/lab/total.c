#include <stdio.h>
#include <stdlib.h>

static void add(int *total, int number) { *total += number; }

int main(void) {
    int number, *total = calloc(1, sizeof *total);
    while (scanf("%d", &number) == 1) add(total, number);
    printf("Total: %d\n", *total);
    free(total);
    return 0;
}
