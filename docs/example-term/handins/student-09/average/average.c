#include <stdio.h>

int main(void) {
    int length;
    double total = 0;
    scanf("%d", &length);
    if (length == 0) {
        puts("No marks");
        return 0;
    }
    int values[100];
    for (int i = 0; i < length; i++)
        scanf("%d", &values[i]);
    for (int i = 0; i < length; i++)
        total += values[i];
    printf("Average: %.2f\n", total / length);
    return 0;
}
