/* Reports each Unity test to the grader. The linker sends RUN_TEST here, and Unity's output comes here too. */

#include "gabarito_events.h"
#include "unity.h"

void __real_UnityDefaultTestRun(UnityTestFunction test, const char *name, const int line);
void __wrap_UnityDefaultTestRun(UnityTestFunction test, const char *name, const int line);
void __real_UnityConcludeTest(void);
void __wrap_UnityConcludeTest(void);

static char said[4096];
static size_t said_length;

void gabarito_put(int character)
{
    if (said_length < sizeof said - 1)
        said[said_length++] = (char)character;
}

/* What follows `start` in the text, or NULL if the text starts otherwise. */
static const char *after(const char *start, const char *text)
{
    while (*start)
        if (*start++ != *text++)
            return NULL;
    return text;
}

static int is_wanted(const char *name)
{
    const char *names = gabarito_wanted(), *place, *end;
    for (place = names; *place; place++)
        if (*place == '\n' && (end = after(name, place + 1)) != NULL && *end == '\n')
            return 1;
    return names[1] == '\0';
}

static void conclude(const char *name, int has_failed, int was_skipped)
{
    const char *reason = NULL, *place;
    said[said_length] = '\0';
    said_length = 0;
    for (place = said; *place && !reason; place++)
        reason = after(":FAIL: ", place);
    if (has_failed)
        gabarito_tell("fail", name, reason ? reason : "", said);
    else
        gabarito_tell(was_skipped ? "skip" : "pass", name, "", "");
}

void __wrap_UnityDefaultTestRun(UnityTestFunction test, const char *name, const int line)
{
    UNITY_COUNTER_TYPE failures = Unity.TestFailures, skips = Unity.TestIgnores;
    if (!is_wanted(name))
        return;
    said_length = 0;
    gabarito_tell("start", name, "", "");
    __real_UnityDefaultTestRun(test, name, line);
    conclude(name, Unity.TestFailures != failures, Unity.TestIgnores != skips);
}

/* A runner that Unity's own script generated calls the tests itself. */
void __wrap_UnityConcludeTest(void)
{
    conclude(Unity.CurrentTestName, Unity.CurrentTestFailed != 0, Unity.CurrentTestIgnored != 0);
    __real_UnityConcludeTest();
    said_length = 0;
}
