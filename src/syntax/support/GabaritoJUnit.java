import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;

import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs the JUnit tests in the folder of classes given as argument, and reports each to the grader. */
public class GabaritoJUnit implements TestExecutionListener, ExecutionCondition {
    private static final int MOST_FRAMES = 8;
    private static PrintStream log;
    private static List<String> wanted;

    public static void main(String[] words) throws IOException {
        wanted = Files.readAllLines(Paths.get(System.getenv("GABARITO_TESTS")));
        // Java can write to no descriptor but the first three, so the run line makes stdout the log.
        log = new PrintStream(new FileOutputStream(FileDescriptor.out), true, StandardCharsets.UTF_8.name());
        System.setOut(new PrintStream(new FileOutputStream("/dev/null")));
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClasspathRoots(Collections.singleton(Paths.get(words[0]))))
                .configurationParameter("junit.jupiter.extensions.autodetection.enabled", "true");
        LauncherFactory.create().execute(request.build(), new GabaritoJUnit());
        System.exit(0);
    }

    /** The code under test may have left a line open there. */
    private static void tell(String line) {
        log.print("\n" + line + "\n");
    }

    /** As in `StackTest.pushes[2]`. */
    private static String nameOf(String id) {
        StringBuilder name = new StringBuilder();
        for (UniqueId.Segment segment : UniqueId.parse(id).getSegments()) {
            String value = segment.getValue().replaceAll("\\(.*|\\s", "");
            if (value.startsWith("#")) {
                name.append('[').append(value.substring(1)).append(']');
            } else if (!segment.getType().equals("engine")) {
                name.append(name.length() > 0 ? "." : "").append(value.substring(value.lastIndexOf('.') + 1));
            }
        }
        return name.toString();
    }

    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
        String name = nameOf(context.getUniqueId());
        boolean holdsWanted = wanted.stream()
                .anyMatch(test -> test.equals(name) || test.startsWith(name + ".") || test.startsWith(name + "["));
        return wanted.isEmpty() || holdsWanted
                ? ConditionEvaluationResult.enabled("wanted")
                : ConditionEvaluationResult.disabled("not wanted");
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        if (test.isTest()) {
            tell("start\t" + nameOf(test.getUniqueId()));
        }
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        if (test.isTest() && !reason.equals("not wanted")) {
            tell("skip\t" + nameOf(test.getUniqueId()));
        }
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        String name = nameOf(test.getUniqueId());
        if (result.getStatus() == TestExecutionResult.Status.FAILED) {
            Throwable error = result.getThrowable().orElseGet(AssertionError::new);
            String summary = error instanceof AssertionError ? String.valueOf(error.getMessage()) : error.toString();
            tell((test.isTest() ? "fail\t" : "note\t") + name + "\t" + summary.replaceAll("\\s+", " "));
            for (String line : details(test, error).split("\\R")) {
                tell("say\t" + line);
            }
        } else if (test.isTest()) {
            tell((result.getStatus() == TestExecutionResult.Status.SUCCESSFUL ? "pass\t" : "skip\t") + name);
        }
    }

    /** With only the frames of the tests and of the program. */
    private static String details(TestIdentifier test, Throwable error) {
        StringJoiner lines = new StringJoiner("\n").add(test.getDisplayName()).add(error.toString());
        int shown = 0;
        for (StackTraceElement frame : error.getStackTrace()) {
            if (!frame.getClassName().matches("(org\\.junit|java|jdk|sun)\\..*|GabaritoJUnit") && shown++ < MOST_FRAMES) {
                lines.add("    at " + frame);
            }
        }
        return lines.toString();
    }
}
