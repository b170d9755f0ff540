#include <stdio.h>

int main(void) {
    long total = 0; /* so far */
    for (long number; scanf("%ld", &number) == 1;) total += number > 0 ? number : 0;
    goto end;
end:
    printf("%ld\n", total);
    return 0;
}
