package gabarito;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;

/**
 * Initialises the classes that GABARITO_LOAD names before any case or test, so that what they read and print then is
 * part of none. A class may keep the streams that it saw, so these later lead to whichever are the system's.
 */
public class GabaritoLoad {
    private static final InputStream realIn = System.in;
    private static final PrintStream realOut = System.out;
    private static boolean isLoading = true;
    /** Where there is nothing to read, a class gets so many bytes, in lines that hold `1`. */
    private static int madeUpBytes = 200;

    public static void load() throws IOException {
        System.setIn(new Input());
        System.setOut(new PrintStream(new Output(), true, "UTF-8"));
        for (String name : System.getenv("GABARITO_LOAD").split(" ")) {
            try {
                Class.forName(name);
            } catch (ClassNotFoundException | Error failure) {
                // It costs whatever uses the class.
                failure.printStackTrace();
            }
        }
        isLoading = false;
        System.setIn(realIn);
        System.setOut(realOut);
    }

    private static class Input extends InputStream {
        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
        }

        @Override
        public int read(byte[] bytes, int start, int most) throws IOException {
            if (!isLoading || realIn.available() > 0 || most == 0) {
                return (isLoading || System.in == this ? realIn : System.in).read(bytes, start, most);
            }
            if (madeUpBytes == 0) {
                return -1;
            }
            bytes[start] = (byte) (madeUpBytes-- % 2 == 0 ? '1' : '\n');
            return 1;
        }
    }

    private static class Output extends OutputStream {
        private boolean isPassingOn;

        @Override
        public void write(int one) {
            write(new byte[] {(byte) one}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int start, int length) {
            if (!isLoading) {
                // The program may have made the system's stream one that leads back here.
                PrintStream next = isPassingOn ? realOut : System.out;
                isPassingOn = true;
                next.write(bytes, start, length);
                next.flush();
                isPassingOn = false;
            }
        }
    }
}
