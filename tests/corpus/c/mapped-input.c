#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
int main(void) {
    struct stat input;
    fstat(0, &input);
    char *at = mmap(NULL, input.st_size, PROT_READ, MAP_PRIVATE, 0, 0);
    long sum = 0;
    for (long n = strtol(at, &at, 10); n > 0; n--) sum += strtol(at, &at, 10);
    printf("%ld\n", sum);
}
