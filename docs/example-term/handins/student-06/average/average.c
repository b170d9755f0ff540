#include <stdio.h>

int main(void) {
    int n;
    double s = 0;
    scanf("%d", &n);
    if (n == 0) {
        puts("No marks");
        return 0;
    }
    int v[100];
    for (int i = 0; i < n; i++)
        scanf("%d", &v[i]);
    for (int i = 0; i < n; i++)
        s += v[i];
    printf("Average: %.2f\n", s / n);
    return 0;
}
