package br.aula;

import java.util.Scanner;

/** Somatório, por recursão. */
public class Main implements Runnable {
    Scanner in = new Scanner(System.in);

    long rest(int n) { return n == 0 ? 0 : in.nextLong() + rest(n - 1); }

    public void run() { System.out.printf("%d%n", rest(in.nextInt())); }

    public static void main(String[] args) { new Thread(null, new Main(), "", 1 << 28).start(); }
}
