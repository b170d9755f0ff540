package br.edu;
import java.util.*;
/** @author João */
public class Principal { public static void main(String[] a){ Locale.setDefault(Locale.US);
 try(Scanner sc=new Scanner(System.in)){ int n=sc.nextInt(); long somatório=0; while(n-->0) somatório+=sc.nextLong(); System.out.printf("%d%n",somatório);} } }
