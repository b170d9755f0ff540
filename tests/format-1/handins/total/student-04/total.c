#include <stdio.h>
int main(void) {
    long number, total = 0;
    while (scanf("%ld", &number) == 1) total += number;
    printf("total: %ld\n", total);
    return total < 0;
}
