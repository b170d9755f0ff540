#include <stdio.h>

int main(void) {
    char text[101], *end = text, *start = text;
    scanf("%100s", text);
    while (end[1]) end++;
    while (start < end && (*start | 32) == (*end | 32)) {
        start++;
        end--;
    }
    printf(start >= end ? "yes\n" : "no\n");
}
