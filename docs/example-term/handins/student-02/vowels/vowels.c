#include <stdio.h>
#include <string.h>

int main(void) {
    int ch, count = 0;
    while ((ch = getchar()) != EOF)
        if (strchr("aeiouAEIOU", ch))
            count++;
    printf("Vowels: %d \n", count);
    return 0;
}
