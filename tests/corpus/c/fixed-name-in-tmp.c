#include <stdio.h>
#include <stdlib.h>
int main(void) {
    FILE *copy = fopen("/tmp/entrada.txt", "w");
    for (int c; (c = getchar()) != EOF;) fputc(c, copy);
    fclose(copy);
    freopen("/tmp/entrada.txt", "r", stdin);
    long x, sum = 0;
    scanf("%ld", &x);
    while (scanf("%ld", &x) == 1) sum += x;
    printf("%ld\n", sum);
    return remove("/tmp/entrada.txt");
}
