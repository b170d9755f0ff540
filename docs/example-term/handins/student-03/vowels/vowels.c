#include <ctype.h>
#include <stdio.h>

int is_vowel(char letter) {
    letter = tolower(letter);
    return letter == 'a' || letter == 'e' || letter == 'i' || letter == 'o' || letter == 'u';
}

int main(void) {
    char text[200] = "";
    int found = 0;
    fgets(text, sizeof text, stdin);
    for (int i = 0; text[i]; i++)
        found += is_vowel(text[i]);
    printf("Vowels: %d\n", found);
    return 0;
}
