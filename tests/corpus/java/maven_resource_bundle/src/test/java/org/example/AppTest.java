package org.example;
import org.junit.Test;
public class AppTest { @Test public void ok(){} }
