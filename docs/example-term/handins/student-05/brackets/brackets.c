#include <stdio.h>

int main(void) {
    int c, open = 0, ok = 1;
    while ((c = getchar()) != EOF) {
        if (c == '(' || c == '[') open++;
        if (c == ')' || c == ']') open--;
        if (open < 0) ok = 0;
    }
    printf(ok && open == 0 ? "Balanced\n" : "Not balanced\n");
    return 0;
}
