// Catch2's own code and `main`, with a listener that reports each test case to the grader. It is compiled once.

// A crash then ends the process, and the grader names it. Older releases' handler does not compile with glibc 2.34.
#define CATCH_CONFIG_NO_POSIX_SIGNALS
#define CATCH_CONFIG_RUNNER
#define CATCH_AMALGAMATED_CUSTOM_MAIN

#if __has_include(<catch_amalgamated.cpp>)
#include <catch_amalgamated.cpp>
#elif __has_include(<catch.hpp>)
#include <catch.hpp>
#elif __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <string>

#include "gabarito_events.h"

namespace {

#if CATCH_VERSION_MAJOR >= 3
using Listener = Catch::EventListenerBase;
using Answer = void;
#else
using Listener = Catch::TestEventListenerBase;
using Answer = bool;
#endif

// Version 3 has a string type of its own.
template <typename Text> std::string plain(const Text &text) { return static_cast<std::string>(text); }

std::string on_one_line(std::string text)
{
    for (char &letter : text)
        if (letter == '\n' || letter == '\t')
            letter = ' ';
    return text;
}

struct Reporter : Listener {
    using Listener::Listener;
    std::string name, summary, details;

    void testCaseStarting(const Catch::TestCaseInfo &test) override
    {
        Listener::testCaseStarting(test);
        name = on_one_line(test.name);
        summary = details = "";
        gabarito_tell("start", name.c_str(), "", "");
    }

    Answer assertionEnded(const Catch::AssertionStats &stats) override
    {
        const Catch::AssertionResult &result = stats.assertionResult;
        if (result.isOk() || details.size() > 4096)
            return Answer(true);
        std::string said = result.hasExpression() ? result.getExpressionInMacro() : "";
        if (result.hasExpandedExpression() && !result.hasMessage())
            said += " with " + result.getExpandedExpression();
        if (result.getResultType() == Catch::ResultWas::DidntThrowException)
            said += " threw nothing";
        if (result.hasMessage())
            said += (result.getResultType() == Catch::ResultWas::ThrewException ? " threw " : " ") + plain(result.getMessage());
        if (summary.empty())
            summary = on_one_line(said);
        details += plain(result.getSourceInfo().file) + ":" + std::to_string(result.getSourceInfo().line) + ":\n" + said + "\n";
        for (const Catch::MessageInfo &info : stats.infoMessages)
            if (info.type == Catch::ResultWas::Info)
                details += info.message + "\n";
        return Answer(true);
    }

    void testCaseEnded(const Catch::TestCaseStats &stats) override
    {
        const Catch::Counts &cases = stats.totals.testCases;
        gabarito_tell(cases.failed ? "fail" : cases.passed ? "pass" : "skip", name.c_str(), summary.c_str(), details.c_str());
        Listener::testCaseEnded(stats);
    }
};

// In Catch2's way of naming tests.
std::string wanted_tests()
{
    std::string names;
    for (const char *letter = gabarito_wanted() + 1; *letter; letter++) {
        if (std::string("\\,[]*~\"").find(*letter) != std::string::npos)
            names += '\\';
        if (*letter != '\n' || letter[1])
            names += *letter == '\n' ? ',' : *letter;
    }
    return names;
}

} // namespace

CATCH_REGISTER_LISTENER(Reporter)

int main()
{
    std::string wanted = wanted_tests();
    const char *words[] = {"tests", "--order", "decl", "--rng-seed", "1"};
    Catch::Session session;
    session.applyCommandLine(5, words);
    if (!wanted.empty())
        session.configData().testsOrTags.push_back(wanted);
    return session.run();
}
