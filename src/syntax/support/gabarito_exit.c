/* A test that is judged by its exit status would pass if the student's function called exit(0). This file stands
   between a program and `exit`, and notes where the call and the program's `main` are. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

extern int main(void) __attribute__((weak));

static pid_t first_process;

__attribute__((constructor)) static void remember_process(void) { first_process = getpid(); }

/* As addr2line takes them: the address within its file, and that file. */
static void note_place(FILE *notes, char *address)
{
    Dl_info symbol;
    struct link_map *file;
    char program[4096] = "";
    if (dladdr1(address, &symbol, (void **)&file, RTLD_DL_LINKMAP) && readlink("/proc/self/exe", program, sizeof program - 1) > 0)
        fprintf(notes, "%lx %s\n", (unsigned long)(address - file->l_addr), *file->l_name ? file->l_name : program);
}

static void note_exit(int status, char *caller)
{
    const char *path = getenv("GABARITO_EXITS");
    FILE *notes = path && status % 256 == 0 && getpid() == first_process ? fopen(path, "w") : NULL;
    if (!notes)
        return;
    note_place(notes, caller - 1);
    note_place(notes, (char *)main);
    fclose(notes);
}

#define WRAP(name)                                                          \
    void __real_##name(int);                                                \
    __attribute__((weak, visibility("hidden"))) void __wrap_##name(int status) \
    {                                                                       \
        note_exit(status, __builtin_return_address(0));                     \
        __real_##name(status);                                              \
    }

WRAP(exit)
WRAP(_exit)
WRAP(_Exit)
WRAP(quick_exit)
