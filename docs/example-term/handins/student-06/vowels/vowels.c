#include <ctype.h>
#include <stdio.h>

int is_vowel(char x) {
    x = tolower(x);
    return x == 'a' || x == 'e' || x == 'i' || x == 'o' || x == 'u';
}

int main(void) {
    char text[200] = "";
    int k = 0;
    scanf("%199s", text);
    for (int i = 0; text[i]; i++)
        k += is_vowel(text[i]);
    printf("Vowels: %d\n", k);
    return 0;
}
