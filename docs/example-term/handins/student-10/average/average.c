#include <stdio.h>

int main(void) {
    int n;
    int b = 0;
    scanf("%d", &n);
    if (n == 0) {
        puts("No marks");
        return 0;
    }
    for (int i = 0; i < n; i++) {
        int a;
        scanf("%d", &a);
        b += a;
    }
    printf("Average: %.2f\n", (double) (b / n));
    return 0;
}
