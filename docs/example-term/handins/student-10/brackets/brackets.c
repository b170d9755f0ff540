#include <stdio.h>

char stack[200];
int height;

/* Whether the last bracket that is still open is `wanted`. */
int closes(char wanted) {
    if (height == 0) return 0;
    height--;
    return stack[height] == wanted;
}

int main(void) {
    char line[200] = "";
    int errors = 0;
    fgets(line, sizeof line, stdin);
    for (char *p = line; *p; p++) {
        switch (*p) {
        case '(':
        case '[': stack[height++] = *p; break;
        case ')': errors += !closes('('); break;
        case ']': errors += !closes('['); break;
        }
    }
    if (errors == 0 && height == 0) printf("Balanced\n");
    else printf("Not balanced\n");
    return 0;
}
