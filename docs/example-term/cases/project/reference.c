#include <stdio.h>

int main(void) {
    int days;
    long long best = 0, ending_here = 0, gain;
    if (scanf("%d", &days) != 1) return 1;
    for (int day = 0; day < days && scanf("%lld", &gain) == 1; day++) {
        ending_here = ending_here > 0 ? ending_here + gain : gain;
        if (day == 0 || ending_here > best) best = ending_here;
    }
    printf("%lld\n", best);
    return 0;
}
