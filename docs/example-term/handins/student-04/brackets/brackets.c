#include <stdio.h>

int main(void) {
    char p[200];
    int c, t = 0, ok = 1;
    while (ok && (c = getchar()) != EOF) {
        if (c == '(')
            p[t++] = ')';
        else if (c == '[')
            p[t++] = ']';
        else if (c == ')' || c == ']')
            ok = t > 0 && p[--t] == c;
    }
    printf(ok ? "Balanced\n" : "Not balanced\n");
    return 0;
}
