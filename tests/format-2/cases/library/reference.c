#include "counter.h"

#include <limits.h>

static int largest = INT_MIN;

void counter_add(int number) {
    if (number > largest) largest = number;
}

int counter_largest(void) { return largest; }
