import java.io.*;
import java.nio.file.*;
import java.util.*;

public class TempFile {
    public static void main(String[] args) throws IOException {
        File copy = File.createTempFile("numbers", ".txt");
        copy.deleteOnExit();
        Files.copy(System.in, copy.toPath(), StandardCopyOption.REPLACE_EXISTING);
        Scanner in = new Scanner(copy).useLocale(Locale.US);
        long sum = 0;
        for (int n = in.nextInt(); n > 0; n--) sum += in.nextLong();
        System.out.println(sum);
    }
}
