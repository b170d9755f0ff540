#include <stdio.h>
#include <stdlib.h>

struct list { long *items; int size, room; };

static void append(struct list *list, long value) {
    if (list->size == list->room) {
        list->room = list->room ? 2 * list->room : 4;
        list->items = realloc(list->items, list->room * sizeof *list->items);
        if (!list->items) exit(1);
    }
    list->items[list->size++] = value;
}

static long add(const long *items, int from, int to) {
    if (to - from == 0) return 0;
    if (to - from == 1) return items[from];
    int middle = from + (to - from) / 2;
    return add(items, from, middle) + add(items, middle, to);
}

int main(void) {
    struct list list = {NULL, 0, 0};
    long value;
    while (scanf("%ld", &value) == 1) append(&list, value);
    if (list.size == 0) puts("nothing");
    else printf("%ld\n", add(list.items, 0, list.size));
    free(list.items);
    return 0;
}
