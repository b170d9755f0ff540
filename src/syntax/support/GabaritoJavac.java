import java.io.BufferedInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A javac that is kept started. src/sandbox/warm.rs describes the exchange. */
public class GabaritoJavac {
    public static void main(String[] unused) throws IOException {
        InputStream requests = new BufferedInputStream(new FileInputStream("/dev/fd/3"));
        reply("0");
        for (int length; (length = readLength(requests)) > 0; ) {
            String order = new String(requests.readNBytes(length), StandardCharsets.UTF_8);
            reply(build(List.of(order.split("\0"))));
        }
    }

    private static int readLength(InputStream requests) throws IOException {
        int length = 0;
        for (int digit; (digit = requests.read()) >= '0'; ) length = 10 * length + digit - '0';
        return length;
    }

    private static void reply(String text) throws IOException {
        System.out.write((text.replace("\0", "") + "\0").getBytes(StandardCharsets.UTF_8));
        System.out.flush();
    }

    private static String build(List<String> order) {
        Path folder = Path.of(order.get(0));
        List<String> variables = order.subList(1, order.indexOf(""));
        List<String> classPath = new ArrayList<>();
        for (String variable : variables) {
            if (!variable.startsWith("CLASSPATH=")) continue;
            for (String entry : variable.substring("CLASSPATH=".length()).split(":", -1)) {
                if (!entry.endsWith("/*")) classPath.add(folder.resolve(entry).toString());
                // A jar may name any other folder, and this process can read more than one build may.
                else if (holdsJar(new File(entry).getParentFile())) return "1";
            }
        }
        // Plugins are looked for on the class path unless they have a path of their own, and they would run here.
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-processorpath", "/nonexistent"));
        arguments.addAll(List.of("-cp", String.join(":", classPath)));
        for (String word : order.subList(variables.size() + 3, order.size())) {
            if (!word.startsWith("-J")) arguments.add(word.endsWith(".java") ? folder.resolve(word).toString() : word);
        }
        StringWriter said = new StringWriter();
        int status = com.sun.tools.javac.Main.compile(arguments.toArray(new String[0]), new PrintWriter(said, true));
        return status == 0 ? "0" + said.toString().replace(folder + "/", "") : "1";
    }

    private static boolean holdsJar(File folder) {
        String[] jars = folder.list((inside, name) -> name.toLowerCase().endsWith(".jar"));
        return jars != null && jars.length > 0;
    }
}
