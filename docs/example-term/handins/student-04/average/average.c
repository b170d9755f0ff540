#include <stdio.h>

int main(void) {
    int n;
    double sum = 0;
    scanf("%d", &n);
    if (n == 0) {
        puts("No marks");
        return 0;
    }
    for (int i = 0; i < n; i++) {
        int mark;
        scanf("%d", &mark);
        sum += mark;
    }
    printf("Average: %.2f\n", sum / n);
    return 0;
}
