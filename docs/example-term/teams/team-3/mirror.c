#include <ctype.h>
#include <stdio.h>

int main(void) {
    int letters[100], count = 0, c;
    while (isalpha(c = getchar())) letters[count++] = toupper(c);
    for (int i = 0; i < count / 2; i++) {
        if (letters[i] != letters[count - 1 - i]) {
            puts("no");
            return 0;
        }
    }
    puts("yes");
}
