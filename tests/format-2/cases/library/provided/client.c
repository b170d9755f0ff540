#include <stdio.h>

#include "counter.h"

int main(void) {
    for (int number; scanf("%d", &number) == 1;) {
        counter_add(number);
        printf("%d\n", counter_largest());
    }
    return 0;
}
