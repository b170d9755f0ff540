#include <stdio.h>
#include <stdlib.h>
#include <locale.h>
/* Somatório dos números */
int main() {
    setlocale(LC_ALL, "Portuguese");
    long long n, x, soma = 0;
    scanf("%lld", &n);
    while (n-- && scanf("%lld", &x)) soma += x;
    printf("%lld\n", soma);
    fflush(stdin);
    return 0;
}
