#include <stdio.h>
#include <stdlib.h>
#include <fcntl.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
int v[50000];
int main(void){
  int n; scanf("%d",&n); for(int i=0;i<n;i++) scanf("%d",v+i);
  int fd=shm_open("/blind_total",O_CREAT|O_RDWR,0600);
  if(fd<0){perror("shm_open");exit(1);}
  ftruncate(fd,8);
  long *t=mmap(0,8,PROT_READ|PROT_WRITE,MAP_SHARED,fd,0); *t=0;
  sem_t *s=sem_open("/blind_mutex",O_CREAT,0600,1);
  if(s==SEM_FAILED){perror("sem_open");exit(1);}
  for(int k=0;k<4;k++) if(!fork()){ for(int i=k;i<n;i+=4){sem_wait(s);*t+=v[i];sem_post(s);} _exit(0);}
  while(wait(NULL)>0);
  printf("%ld\n",*t);
  sem_unlink("/blind_mutex"); shm_unlink("/blind_total");
}
