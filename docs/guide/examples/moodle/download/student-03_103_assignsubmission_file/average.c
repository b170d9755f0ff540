#include <stdio.h>

int main(void) {
    int size;
    int sum = 0;
    scanf("%d", &size);
    if (size == 0) {
        puts("No marks");
        return 0;
    }
    int marks[100];
    for (int i = 0; i < size; i++)
        scanf("%d", &marks[i]);
    for (int i = 0; i < size; i++)
        sum += marks[i];
    printf("Average: %.2f\n", (double) (sum / size));
    return 0;
}
