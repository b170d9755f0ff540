#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
long rest(long n) {
    volatile long frame[400];
    if (n == 0) return 0;
    scanf("%ld", (long *)frame);
    return rest(n - 1) + frame[0];
}
int main(void) {
    struct rlimit limit = {1L << 30, 1L << 30};
    if (setrlimit(RLIMIT_STACK, &limit)) { perror("setrlimit"); return 1; }
    long n;
    scanf("%ld", &n);
    printf("%ld\n", rest(n));
}
