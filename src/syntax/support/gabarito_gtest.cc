// Reports each GoogleTest test to the grader.

#include <algorithm>
#include <string>

#include <gtest/gtest.h>

#include "gabarito_events.h"

namespace {

std::string name_of(const testing::TestInfo &test)
{
    return std::string(test.test_suite_name()) + "." + test.name();
}

class Reporter : public testing::EmptyTestEventListener {
    void OnTestStart(const testing::TestInfo &test) override
    {
        gabarito_tell("start", name_of(test).c_str(), "", "");
    }

    void OnTestEnd(const testing::TestInfo &test) override
    {
        const testing::TestResult &result = *test.result();
        std::string summary, details;
        for (int index = 0; index < result.total_part_count(); index++) {
            const testing::TestPartResult &part = result.GetTestPartResult(index);
            if (!part.failed())
                continue;
            if (summary.empty())
                summary = part.summary();
            if (part.file_name())
                details += std::string(part.file_name()) + ":" + std::to_string(part.line_number()) + ":\n";
            details += std::string(part.summary()) + "\n";
        }
        std::replace(summary.begin(), summary.end(), '\n', ' ');
        const char *event = result.Failed() ? "fail" : result.Skipped() ? "skip" : "pass";
        gabarito_tell(event, name_of(test).c_str(), summary.c_str(), details.c_str());
    }
};

// Before GoogleTest reads its flags, so that it holds under any `main`.
__attribute__((constructor(101))) void choose_tests()
{
    std::string filter = gabarito_wanted() + 1;
    std::replace(filter.begin(), filter.end(), '\n', ':');
    if (!filter.empty())
        setenv("GTEST_FILTER", filter.c_str(), 1);
}

struct Installer {
    Installer() { testing::UnitTest::GetInstance()->listeners().Append(new Reporter); }
} installer;

} // namespace

__attribute__((weak)) int main(int count, char **words)
{
    testing::InitGoogleTest(&count, words);
    return RUN_ALL_TESTS();
}
