#include <stdio.h>

int main(void) {
    char s[200];
    int c, n = 0, ok = 1;
    while (ok && (c = getchar()) != EOF) {
        if (c == '(')
            s[n++] = ')';
        else if (c == '[')
            s[n++] = ']';
        else if (c == ')' || c == ']')
            ok = n > 0 && s[--n] == c;
    }
    printf(ok && n == 0 ? "Balanced\n" : "Not balanced\n");
    return 0;
}
