/* Tells the grader how each test goes, from C or C++. docs/unit-tests.md describes the lines. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

static void gabarito_field(const char *text, size_t length, const char *end)
{
    gabarito_send(text, length);
    gabarito_send(end, 1);
}

static void gabarito_tell(const char *event, const char *name, const char *summary, const char *details)
{
    gabarito_field(event, strlen(event), "\t");
    gabarito_field(name, strcspn(name, "\t\n"), "\t");
    gabarito_field(summary, strcspn(summary, "\n"), "\n");
    while (*details) {
        size_t length = strcspn(details, "\n");
        gabarito_field("say", 3, "\t");
        gabarito_field(details, length, "\n");
        details += length + (details[length] == '\n');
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
