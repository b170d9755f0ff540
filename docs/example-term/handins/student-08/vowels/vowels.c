#include <ctype.h>
#include <stdio.h>

int is_vowel(char ch) {
    ch = tolower(ch);
    return ch == 'a' || ch == 'e' || ch == 'i' || ch == 'o' || ch == 'u';
}

int main(void) {
    char text[200] = "";
    int vowels = 0;
    fgets(text, sizeof text, stdin);
    for (int i = 0; text[i]; i++)
        vowels += is_vowel(text[i]);
    printf("Vowels: %d\n", vowels);
    return 0;
}
