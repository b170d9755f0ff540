/* Tells the grader how each test goes, from C or C++. docs/unit-tests.md describes the lines. */

#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C"
#endif
long gabarito_write(int, const void *, unsigned long) __asm__("__write");

static void gabarito_send(const char *text, size_t length)
{
    /* Under valgrind, the descriptor is not ours. */
    if (getenv("GABARITO_TESTS"))
        gabarito_write(3, text, length);
}

/* Sends a line of the text, and gives the rest. <string.h> is of no use: it may be what the student had to write. */
static const char *gabarito_field(const char *text, const char *end)
{
    size_t length = 0;
    while (text[length] && text[length] != '\n')
        length++;
    gabarito_send(text, length);
    gabarito_send(end, 1);
    return text + length + (text[length] == '\n');
}

static void gabarito_tell(const char *event, const char *name, const char *summary, const char *details)
{
    gabarito_field(event, "\t");
    gabarito_field(name, "\t");
    gabarito_field(summary, "\n");
    while (*details) {
        gabarito_field("say", "\t");
        details = gabarito_field(details, "\n");
    }
}

/* The names of the tests to run, each between newlines. Only a newline means all. */
static char *gabarito_wanted(void)
{
    static char names[1 << 20];
    FILE *listing = !names[0] && getenv("GABARITO_TESTS") ? fopen(getenv("GABARITO_TESTS"), "r") : NULL;
    names[0] = '\n';
    if (listing) {
        names[1 + fread(names + 1, 1, sizeof names - 2, listing)] = '\0';
        fclose(listing);
    }
    return names;
}
