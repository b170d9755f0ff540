#include <stdio.h>

int main(void) {
    char stack[200];
    int c, depth = 0, ok = 1;
    while (ok && (c = getchar()) != EOF) {
        if (c == '(')
            stack[depth++] = ')';
        else if (c == '[')
            stack[depth++] = ']';
        else if (c == ')' || c == ']')
            ok = depth > 0 && stack[--depth] == c;
    }
    printf(ok && depth == 0 ? "Balanced\n" : "Not balanced\n");
    return 0;
}
