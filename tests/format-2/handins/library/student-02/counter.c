#include "counter.h"

#include <limits.h>

static int largest = 0;

void counter_add(int number) {
    if (number > largest) largest = number;
}

int counter_largest(void) { return largest; }
