#include <stdio.h>

char pile[200];
int top;

/* Whether the last bracket that is still open is `wanted`. */
int closes(char wanted) {
    if (top == 0) return 0;
    top--;
    return pile[top] == wanted;
}

int main(void) {
    char line[200] = "";
    int errors = 0;
    fgets(line, sizeof line, stdin);
    for (char *p = line; *p; p++) {
        switch (*p) {
        case '(':
        case '[': pile[top++] = *p; break;
        case ')': errors += !closes('('); break;
        case ']': errors += !closes('['); break;
        }
    }
    if (errors == 0) printf("Balanced\n");
    else printf("Not balanced\n");
    return 0;
}
