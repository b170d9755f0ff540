/* What a program prints before `main` is part of no case. This file is linked last, so its plain constructor runs
   after all of the program's. */

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static int real_stdout;

__attribute__((constructor(101))) static void silence(void)
{
    int nowhere = open("/dev/null", O_WRONLY);
    real_stdout = dup(1);
    dup2(nowhere, 1);
    close(nowhere);
}

__attribute__((constructor)) static void restore(void)
{
    fflush(stdout);
    dup2(real_stdout, 1);
    close(real_stdout);
}
