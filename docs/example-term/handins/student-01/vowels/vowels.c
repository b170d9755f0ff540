#include <ctype.h>
#include <stdio.h>

int is_vowel(char c) {
    c = tolower(c);
    return c == 'a' || c == 'e' || c == 'i' || c == 'o' || c == 'u';
}

int main(void) {
    char text[200] = "";
    int total = 0;
    fgets(text, sizeof text, stdin);
    for (int i = 0; text[i]; i++)
        total += is_vowel(text[i]);
    printf("Vowels: %d\n", total);
    return 0;
}
