#include <stdio.h>

int main(void) {
    int days;
    if (scanf("%d", &days) != 1) return 1;
    /* Read each day's gain, and print the sum of the best stretch. */
    return 0;
}
