#include <stdio.h>
#include <string.h>

int main(void) {
    int letter, total = 0;
    while ((letter = getchar()) != EOF)
        if (strchr("aeiouAEIOU", letter))
            total++;
    printf("Vowels: %d\n", total);
    return 0;
}
