#include <stdio.h>

int main(void) {
    int c, a = 0, ok = 1;
    while ((c = getchar()) != EOF) {
        if (c == '(' || c == '[') a++;
        if (c == ')' || c == ']') a--;
        if (a < 0) ok = 0;
    }
    printf(ok && a == 0 ? "Balanced\n" : "Not balanced\n");
    return 0;
}
