#include <stdio.h>
#include <string.h>
#include <strings.h>

int main(void) {
    char word[101], back[101] = "";
    scanf("%100s", word);
    int n = strlen(word);
    for (int i = 0; i < n; i++) back[n - 1 - i] = word[i];
    printf("%s\n", strcasecmp(word, back) == 0 ? "yes" : "no");
    return 0;
}
