#include <stdio.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#define FIFO "/tmp/blind_myfifo"
int main(void){
  if(mkfifo(FIFO,0666)){perror("mkfifo");return 1;}
  long long s=0;
  if(!fork()){int n,x,fd=open(FIFO,O_WRONLY); scanf("%d",&n); while(n--){scanf("%d",&x);write(fd,&x,sizeof x);} return 0;}
  int x,fd=open(FIFO,O_RDONLY);
  while(read(fd,&x,sizeof x)>0) s+=x;
  wait(0); unlink(FIFO); printf("%lld\n",s);
}
