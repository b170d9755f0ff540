import java.io.*;
import java.util.*;

public class LargeArray {
    static int[] numbers = new int[40_000_000];

    public static void main(String[] args) throws IOException {
        StreamTokenizer in = new StreamTokenizer(new BufferedInputStream(System.in));
        in.nextToken();
        for (int i = 0; in.nextToken() != StreamTokenizer.TT_EOF; i++) numbers[i] = (int) in.nval;
        System.out.println(Arrays.stream(numbers).parallel().asLongStream().sum());
    }
}
