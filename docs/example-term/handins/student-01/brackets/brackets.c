#include <stdio.h>

/* Reads up to the bracket that ends this level. */
int level(int closer) {
    for (;;) {
        int c = getchar();
        if (c == closer) return 1;
        if (c == EOF || c == ')' || c == ']') return 0;
        if (c == '(' && !level(')')) return 0;
        if (c == '[' && !level(']')) return 0;
    }
}

int main(void) {
    printf(level(EOF) ? "Balanced\n" : "Not balanced\n");
    return 0;
}
