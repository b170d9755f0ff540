#include <stdio.h>
#include <stdlib.h>
#include "../include/sum.h"
long sum(long n) { long x, all = 0; while (n-- && scanf("%ld", &x)) all += x; return all; }
