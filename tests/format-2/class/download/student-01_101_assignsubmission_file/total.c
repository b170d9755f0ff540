#include <stdio.h>
#include <stdlib.h>

struct list { long *values; int size, room; };

static void append(struct list *list, long value) {
    if (list->size == list->room) {
        list->room = list->room ? 2 * list->room : 4;
        list->values = realloc(list->values, list->room * sizeof *list->values);
        if (!list->values) exit(1);
    }
    list->values[list->size++] = value;
}

static long add(const long *values, int from, int to) {
    if (to - from == 0) return 0;
    if (to - from == 1) return values[from];
    int middle = from + (to - from) / 2;
    return add(values, from, middle) + add(values, middle, to);
}

int main(void) {
    struct list list = {NULL, 0, 0};
    long value;
    while (scanf("%ld", &value) == 1) append(&list, value);
    if (list.size == 0) puts("nothing");
    else printf("%ld\n", add(list.values, 0, list.size));
    free(list.values);
    return 0;
}
