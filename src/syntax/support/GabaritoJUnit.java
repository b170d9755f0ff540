// In a package of its own, no class of the student's can hide one of Java's from it.
package gabarito;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.Stream;

import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs the JUnit tests in the folder of classes given as argument, and reports each to the grader. */
public class GabaritoJUnit implements TestExecutionListener {
    private static final int MOST_FRAMES = 8;
    private static final Deque<TestIdentifier> running = new ConcurrentLinkedDeque<>();
    private static final Deque<String> finished = new ConcurrentLinkedDeque<>();
    private static PrintStream log;
    private static List<String> wanted;
    private static boolean hasJUnit4;

    public static void main(String[] words) throws IOException, ReflectiveOperationException {
        wanted = Files.readAllLines(Paths.get(System.getenv("GABARITO_TESTS")));
        // Java can write to no descriptor but the first three, so the run line makes stdout the log.
        log = new PrintStream(new FileOutputStream(FileDescriptor.out), true, StandardCharsets.UTF_8.name());
        System.setOut(new PrintStream(new FileOutputStream("/dev/null")));
        if (System.getenv("GABARITO_LOAD") != null) {
            Class.forName("gabarito.GabaritoLoad").getMethod("load").invoke(null);
        }
        Path classes = Paths.get(words[0]);
        try (Stream<Path> paths = Files.walk(classes)) {
            hasJUnit4 = paths.filter(Files::isRegularFile).anyMatch(GabaritoJUnit::usesJUnit4);
        }
        Launcher launcher = LauncherFactory.create();
        LauncherDiscoveryRequest request = request(DiscoverySelectors.selectClasspathRoots(Collections.singleton(classes)));
        if (!wanted.isEmpty()) {
            TestPlan all = launcher.discover(request);
            List<DiscoverySelector> chosen = new ArrayList<>();
            all.getRoots().forEach(engine -> choose(all, engine, chosen));
            request = request(chosen);
        }
        Runtime.getRuntime().addShutdownHook(new Thread(GabaritoJUnit::blameNextTest));
        launcher.execute(request, new GabaritoJUnit());
        System.exit(0);
    }

    private static boolean usesJUnit4(Path file) {
        try {
            String names = new String(Files.readAllBytes(file), StandardCharsets.ISO_8859_1);
            return !file.getParent().endsWith("gabarito") && (names.contains("org/junit/Test") || names.contains("junit/framework/"));
        } catch (IOException unreadable) {
            return false;
        }
    }

    /** The engine for JUnit 4 takes time, and fails where JUnit 4 is not installed. */
    private static LauncherDiscoveryRequest request(List<? extends DiscoverySelector> selectors) {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request().selectors(selectors);
        return (hasJUnit4 ? request : request.filters(EngineFilter.excludeEngines("junit-vintage"))).build();
    }

    /** The tests that a factory or a template makes are not in the plan, so their ids are made from their numbers. */
    private static void choose(TestPlan all, TestIdentifier node, List<DiscoverySelector> chosen) {
        all.getChildren(node).forEach(child -> choose(all, child, chosen));
        String name = nameOf(node.getUniqueId());
        for (String test : wanted) {
            if (all.getChildren(node).isEmpty() && (test.equals(name) || test.startsWith(name + "["))) {
                UniqueId id = UniqueId.parse(node.getUniqueId());
                boolean isFactory = node.getUniqueId().contains("[test-factory:");
                String[] numbers = test.substring(name.length()).split("[\\[\\]]+");
                for (int depth = 1; depth < numbers.length; depth++) {
                    String dynamic = depth + 1 < numbers.length ? "dynamic-container" : "dynamic-test";
                    id = id.append(isFactory ? dynamic : "test-template-invocation", "#" + numbers[depth]);
                }
                chosen.add(DiscoverySelectors.selectUniqueId(id));
            }
        }
    }

    /** An exit while a class or a factory makes its tests ready costs the first of them, and not all that are left. */
    private static void blameNextTest() {
        TestIdentifier inner = running.peek();
        if (inner != null && !inner.isTest()) {
            String name = nameOf(inner.getUniqueId());
            Stream<String> inside = wanted.stream().filter(test -> test.startsWith(name + ".") || test.startsWith(name + "["));
            tell("start\t" + inside.filter(test -> !finished.contains(test)).findFirst().orElse(name));
        }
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
    public void executionStarted(TestIdentifier test) {
        running.push(test);
        if (test.isTest()) {
            tell("start\t" + nameOf(test.getUniqueId()));
        }
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        if (test.isTest()) {
            tell("skip\t" + nameOf(test.getUniqueId()));
        }
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        running.remove(test);
        String name = nameOf(test.getUniqueId());
        finished.add(name);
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
            if (!frame.getClassName().matches("(org\\.junit|java|jdk|sun|gabarito)\\..*") && shown++ < MOST_FRAMES) {
                lines.add("    at " + frame);
            }
        }
        return lines.toString();
    }
}
