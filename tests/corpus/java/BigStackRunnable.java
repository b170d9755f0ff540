import java.io.*;
public class BigStackRunnable implements Runnable {
 StreamTokenizer st=new StreamTokenizer(new BufferedInputStream(new FileInputStream(FileDescriptor.in)));
 long next(){try{st.nextToken();}catch(IOException e){throw new RuntimeException(e);}return (long)st.nval;}
 long go(long n){return n==0?0:next()+go(n-1);}
 public void run(){System.out.println(go(next()));}
 public static void main(String... a){new Thread(null,new BigStackRunnable(),"",1<<30).start();}
}
