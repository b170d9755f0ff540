#include <stdio.h>
#include <stdlib.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
long n, v[50000], sum;
sem_t *turn;
void *part(void *first) {
    for (long i = (long)first; i < n; i += 8) { sem_wait(turn); sum += v[i]; sem_post(turn); }
    return NULL;
}
int main(void) {
    pthread_t threads[8];
    turn = sem_open("/turn", O_CREAT, 0600, 1);
    scanf("%ld", &n);
    for (int i = 0; i < n; i++) scanf("%ld", v + i);
    for (long i = 0; i < 8; i++) pthread_create(threads + i, NULL, part, (void *)i);
    for (int i = 0; i < 8; i++) pthread_join(threads[i], NULL);
    printf("%ld\n", sum);
    return sem_unlink("/turn");
}
