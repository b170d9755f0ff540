#include <stdio.h>
#include <string.h>

int main(void) {
    int symbol, seen = 0;
    while ((symbol = getchar()) != EOF)
        if (strchr("aeiouAEIOU", symbol))
            seen++;
    printf("Vowels: %d\n", seen);
    return 0;
}
