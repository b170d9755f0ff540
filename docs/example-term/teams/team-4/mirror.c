#include <stdio.h>
#include <string.h>

int main(void) {
    char w[101];
    scanf("%100s", w);
    puts((w[0] | 32) == (w[strlen(w) - 1] | 32) ? "yes" : "no");
}
