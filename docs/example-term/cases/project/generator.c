#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments) {
    if (count != 3) return 1;
    srand(atoi(arguments[1]));
    int size = atoi(arguments[2]), days = 1 + rand() % size;
    int most = rand() % 2 ? 9 : 1000000000;
    printf("%d\n", days);
    for (int day = 0; day < days; day++) {
        int gain = rand() % (most + 1);
        printf("%d%c", rand() % 2 ? gain : -gain, day + 1 < days ? ' ' : '\n');
    }
    return 0;
}
