#include <stdio.h>
#include <string.h>

int main(void) {
    int c, n = 0;
    while ((c = getchar()) != EOF)
        if (strchr("aeiou", c))
            n++;
    printf("Vowels: %d\n", n);
    return 0;
}
