import java.nio.file.*; import java.util.*; import java.util.concurrent.*;
class Worker implements Callable<Long> { Path p; Worker(Path p){this.p=p;}
 public Long call() throws Exception { try(var s=new Scanner(new ProcessBuilder("cat",p.toString()).start().getInputStream())){s.nextInt();long t=0;while(s.hasNextLong())t+=s.nextLong();return t;} } }
class Programa { static public void main(String args[]) throws Exception {
 Path p=Files.createTempFile("blind",".txt"); p.toFile().deleteOnExit(); Files.copy(System.in,p,StandardCopyOption.REPLACE_EXISTING);
 var ex=Executors.newFixedThreadPool(4); System.out.println(ex.submit(new Worker(p)).get()); ex.shutdown(); } }
