#include <stdio.h>
#include <stdlib.h>
#include "sum.h"
int main(void) { long n; scanf("%ld", &n); printf("%ld\n", sum(n)); }
