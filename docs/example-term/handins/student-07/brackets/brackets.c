#include <stdio.h>

int main(void) {
    char waiting[200];
    int c, count = 0, ok = 1;
    while (ok && (c = getchar()) != EOF) {
        if (c == '(')
            waiting[count++] = ')';
        else if (c == '[')
            waiting[count++] = ']';
        else if (c == ')' || c == ']')
            ok = count > 0 && waiting[--count] == c;
    }
    printf(ok && count == 0 ? "Balanced\n" : "Not balanced\n");
    return 0;
}
