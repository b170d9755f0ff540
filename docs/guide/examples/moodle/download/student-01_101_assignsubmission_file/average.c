#include <stdio.h>

int main(void) {
    int count;
    double total = 0;
    scanf("%d", &count);
    if (count == 0) {
        puts("No marks");
        return 0;
    }
    for (int i = 0; i < count; i++) {
        int value;
        scanf("%d", &value);
        total += value;
    }
    printf("Average: %.2f\n", total / count);
    return 0;
}
