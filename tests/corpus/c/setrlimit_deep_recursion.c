#include <stdio.h>
#include <sys/resource.h>
long long go(int n){ volatile char pad[512]; long long x; if(!n) return 0; pad[0]=0; scanf("%lld",&x); return go(n-1)+x+pad[0]; }
int main(void){
  struct rlimit r; getrlimit(RLIMIT_STACK,&r); r.rlim_cur=64L<<20;
  if(setrlimit(RLIMIT_STACK,&r)){perror("setrlimit");return 1;}
  int n; scanf("%d",&n); printf("%lld\n",go(n));
}
