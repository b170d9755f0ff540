#include <stdio.h>

int main(void) {
    int quantity;
    double total = 0;
    scanf("%d", &quantity);
    int grade, left = quantity;
    while (left-- > 0 && scanf("%d", &grade) == 1)
        total = total + grade;
    printf("Average: %.2f\n", total / quantity);
    return 0;
}
