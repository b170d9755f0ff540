#include <ctype.h>
#include <stdio.h>
#include <string.h>

int main(void) {
    char word[101];
    if (scanf("%100s", word) != 1) return 1;
    int same = 1;
    for (int left = 0, right = strlen(word) - 1; left < right; left++, right--)
        same = same && tolower(word[left]) == tolower(word[right]);
    puts(same ? "yes" : "no");
    return 0;
}
