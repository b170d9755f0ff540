#include <stdio.h>
#include <stdlib.h>
int main(void) {
    FILE *spool = tmpfile();
    long n, x, sum = 0;
    scanf("%ld", &n);
    while (scanf("%ld", &x) == 1) fwrite(&x, sizeof x, 1, spool);
    rewind(spool);
    while (fread(&x, sizeof x, 1, spool)) sum += x;
    printf("%ld\n", sum);
}
