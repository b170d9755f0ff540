#include <stdio.h>
#include <stdlib.h>

static void add(long *total, long number) { *total += number; }

int main(void) {
    long number, *total = calloc(1, sizeof *total);
    while (scanf("%ld", &number) == 1) add(total, number);
    printf("Total: %ld  \n\n", *total);
    free(total);
    return 0;
}
