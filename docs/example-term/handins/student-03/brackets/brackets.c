#include <stdio.h>

char open[200];
int size;

/* Whether the last bracket that is still open is `wanted`. */
int closes(char wanted) {
    if (size == 0) return 0;
    size--;
    return open[size] == wanted;
}

int main(void) {
    char line[200] = "";
    int errors = 0;
    fgets(line, sizeof line, stdin);
    for (char *p = line; *p; p++) {
        switch (*p) {
        case '(':
        case '[': open[size++] = *p; break;
        case ')': errors += !closes('('); break;
        case ']': errors += !closes('['); break;
        }
    }
    if (errors == 0 && size == 0) printf("Balanced\n");
    else printf("Not balanced\n");
    return 0;
}
