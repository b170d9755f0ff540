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

static int is_wanted(const char *name)
{
    const char *names = gabarito_wanted(), *found = names;
    while ((found = strstr(found + 1, name)) != NULL)
        if (found[-1] == '\n' && found[strlen(name)] == '\n')
            return 1;
    return names[1] == '\0';
}

static void conclude(const char *name, int has_failed, int was_skipped)
{
    const char *reason;
    said[said_length] = '\0';
    said_length = 0;
    reason = strstr(said, ":FAIL: ");
    if (has_failed)
        gabarito_tell("fail", name, reason ? reason + strlen(":FAIL: ") : "", said);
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
