#include <stdio.h>
int main(int count, char **arguments) {
    FILE *file = fopen(arguments[1], "rb");
    int size = 0, byte;
    while ((byte = fgetc(file)) != EOF) size += 1;
    printf("%d\n", size);
}
