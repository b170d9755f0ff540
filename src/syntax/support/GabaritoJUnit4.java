// In a package of its own, no class of the student's can hide one of Java's from it.
package gabarito;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Runs the JUnit 4 tests in the folder of classes given as argument, and reports each to the grader. */
public class GabaritoJUnit4 extends RunListener {
    private static PrintStream log;
    private static List<String> wanted;
    /** The class that is being made ready, until its first test starts. */
    private static volatile String preparing;

    public static void main(String[] words) throws IOException, ReflectiveOperationException {
        wanted = Files.readAllLines(Paths.get(System.getenv("GABARITO_TESTS")));
        // The run line makes stdout the log.
        log = new PrintStream(new FileOutputStream(FileDescriptor.out), true, "UTF-8");
        System.setOut(new PrintStream(new FileOutputStream("/dev/null")));
        if (System.getenv("GABARITO_LOAD") != null) {
            Class.forName("gabarito.GabaritoLoad").getMethod("load").invoke(null);
        }
        Runtime.getRuntime().addShutdownHook(new Thread(GabaritoJUnit4::blameFirstTest));
        Path folder = Paths.get(words[0]);
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(path -> path.toString().endsWith(".class")).sorted().toArray(Path[]::new)) {
                String name = folder.relativize(file).toString().replaceAll("\\.class$", "").replace('/', '.');
                run(Class.forName(name, false, GabaritoJUnit4.class.getClassLoader()));
            }
        }
        System.exit(0);
    }

    private static void run(Class<?> type) {
        String start = shortName(type.getName()) + ".";
        if (!hasTests(type) || !(wanted.isEmpty() || wanted.stream().anyMatch(test -> test.startsWith(start)))) {
            return;
        }
        JUnitCore core = new JUnitCore();
        core.addListener(new GabaritoJUnit4());
        preparing = start;
        core.run(wanted.isEmpty() ? Request.aClass(type) : Request.aClass(type).filterWith(new Wanted()));
        preparing = null;
    }

    /** A class that only gathers others has none: each of those is found by itself. */
    private static boolean hasTests(Class<?> type) {
        RunWith runner = type.getAnnotation(RunWith.class);
        if (runner != null) {
            return !runner.value().getSimpleName().matches("Suite|Enclosed|Categories|AllTests");
        }
        boolean hasMarked = Arrays.stream(type.getMethods()).anyMatch(own -> own.isAnnotationPresent(org.junit.Test.class));
        return !Modifier.isAbstract(type.getModifiers()) && (hasMarked || junit.framework.TestCase.class.isAssignableFrom(type));
    }

    private static class Wanted extends Filter {
        @Override
        public boolean shouldRun(Description test) {
            return test.isTest() ? wanted.contains(nameOf(test)) : test.getChildren().stream().anyMatch(this::shouldRun);
        }

        @Override
        public String describe() {
            return "the tests that are left";
        }
    }

    /** An exit while a class makes its tests ready costs the first of them, and not those of other classes. */
    private static void blameFirstTest() {
        String start = preparing;
        if (start != null) {
            tell("start\t" + wanted.stream().filter(test -> test.startsWith(start)).findFirst().orElse(start));
        }
    }

    private static String shortName(String type) {
        return type.substring(type.lastIndexOf('.') + 1);
    }

    /** As in `StackTest.pushes[2]`. */
    private static String nameOf(Description test) {
        return (shortName(test.getClassName()) + "." + test.getMethodName()).replaceAll("\\s+", " ");
    }

    private static void tell(String line) {
        log.print("\n" + line + "\n");
    }

    @Override
    public void testStarted(Description test) {
        preparing = null;
        tell("start\t" + nameOf(test));
    }

    /** JUnit says this of every test that ran. The grader takes the worse of a test's results. */
    @Override
    public void testFinished(Description test) {
        tell("pass\t" + nameOf(test));
    }

    @Override
    public void testIgnored(Description test) {
        if (test.getMethodName() != null) {
            tell("skip\t" + nameOf(test));
        }
    }

    @Override
    public void testAssumptionFailure(Failure failure) {
        testIgnored(failure.getDescription());
    }

    @Override
    public void testFailure(Failure failure) {
        Description test = failure.getDescription();
        Throwable error = failure.getException();
        boolean isOfTest = test.getMethodName() != null && !test.getMethodName().equals("initializationError");
        String summary = error instanceof AssertionError && error.getMessage() != null ? error.getMessage() : error.toString();
        tell((isOfTest ? "fail\t" : "note\t") + nameOf(test) + "\t" + summary.replaceAll("\\s+", " "));
        Stream<String> frames = Arrays.stream(error.getStackTrace())
            .filter(frame -> !frame.getClassName().matches("(org\\.junit|junit|java|jdk|sun|gabarito)\\..*"))
            .limit(8)
            .map(frame -> "    at " + frame);
        Stream.concat(Arrays.stream(error.toString().split("\\R")), frames).forEach(line -> tell("say\t" + line));
    }
}
