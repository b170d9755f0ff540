#include <stdio.h>
#include <string.h>

int main(void) {
    int letter, vowels = 0;
    while ((letter = getchar()) != EOF)
        if (strchr("aeiouAEIOU", letter))
            vowels++;
    printf("Vowels: %d\n", vowels);
    return 0;
}
