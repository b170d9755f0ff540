#include <stdio.h>
#include <stdlib.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>
int main(void) {
    int id = shmget(ftok(".", 'S'), sizeof(long), IPC_CREAT | 0600);
    long *sum = shmat(id, NULL, 0), x;
    if (fork() == 0) {
        scanf("%ld", &x);
        while (scanf("%ld", &x) == 1) *sum += x;
        _exit(0);
    }
    wait(NULL);
    printf("%ld\n", *sum);
    return shmctl(id, IPC_RMID, NULL);
}
