package org.example;
import java.io.*; import java.util.*;
public class App { public static void main(String[] a) throws IOException { var r=new BufferedReader(new InputStreamReader(System.in)); r.readLine();
 long s=Arrays.stream(r.readLine().split(" ")).parallel().mapToLong(Long::parseLong).sum();
 System.out.println(String.format(ResourceBundle.getBundle("messages").getString("result"),s)); } }
