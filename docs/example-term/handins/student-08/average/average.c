#include <stdio.h>

int main(void) {
    int count;
    double sum = 0;
    scanf("%d", &count);
    if (count == 0) {
        puts("No marks");
        return 0;
    }
    int number, left = count;
    while (left-- > 0 && scanf("%d", &number) == 1)
        sum = sum + number;
    printf("average: %.2f\n", sum / count);
    return 0;
}
