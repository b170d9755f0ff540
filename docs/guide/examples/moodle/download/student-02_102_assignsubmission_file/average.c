#include <stdio.h>

int main(void) {
    int n;
    double sum = 0;
    scanf("%d", &n);
    if (n == 0) {
        puts("No marks");
        return 0;
    }
    int x, left = n;
    while (left-- > 0 && scanf("%d", &x) == 1)
        sum = sum + x;
    printf("Average: %.2f \n", sum / n);
    return 0;
}
