#include <stdio.h>
#include <sys/ipc.h>
#include <sys/msg.h>
#include <sys/wait.h>
#include <unistd.h>
struct m{long type; long long v;};
int main(void){
  int q=msgget(ftok(".",'S'),IPC_CREAT|IPC_EXCL|0600);
  if(q<0){perror("msgget");return 1;}
  struct m m={1,0};
  if(fork()==0){int n,x; scanf("%d",&n); while(n--){scanf("%d",&x); m.v+=x;} msgsnd(q,&m,sizeof m.v,0); return 0;}
  wait(NULL);
  if(msgrcv(q,&m,sizeof m.v,1,IPC_NOWAIT)<0) perror("msgrcv");
  msgctl(q,IPC_RMID,NULL);
  printf("%lld\n",m.v);
}
