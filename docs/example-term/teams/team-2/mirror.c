#include <stdio.h>
#include <string.h>

int mirrored(const char *s, int n) {
    if (n < 2) return 1;
    return s[0] == s[n - 1] && mirrored(s + 1, n - 2);
}

int main(void) {
    char s[128];
    scanf("%s", s);
    if (mirrored(s, strlen(s))) printf("yes\n");
    else printf("no\n");
}
