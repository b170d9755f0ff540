#include <stdio.h>

int main(void) {
    int amount;
    double so_far = 0
    scanf("%d", &amount);
    if (amount == 0) {
        puts("No marks");
        return 0;
    }
    for (int i = 0; i < amount; i++) {
        int next;
        scanf("%d", &next);
        so_far += next;
    }
    printf("Average: %.2f\n", so_far / amount);
    return 0;
}
