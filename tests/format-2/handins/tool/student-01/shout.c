#include <ctype.h>
#include <stdio.h>

int main(int count, char **words) {
    FILE *from = count > 1 ? fopen(words[1], "r") : NULL;
    if (!from) {
        fprintf(stderr, "shout: cannot read %s\n", count > 1 ? words[1] : "FROM");
        return 1;
    }
    FILE *to = count > 2 ? fopen(words[2], "w") : stdout;
    for (int letter; to && (letter = getc(from)) != EOF;) putc(toupper(letter), to);
    return !to;
}
