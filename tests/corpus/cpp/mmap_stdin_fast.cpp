#include <cstdio>
#include <cstdlib>
#include <sys/mman.h>
#include <sys/stat.h>
char*p;
inline long rd(){while(*p<'-')p++;bool g=*p=='-';p+=g;long x=0;while(*p>='0')x=x*10+*p++-'0';return g?-x:x;}
int main(){struct stat st;fstat(0,&st);p=(char*)mmap(0,st.st_size,PROT_READ,MAP_PRIVATE,0,0);
long n=rd(),s=0;while(n--)s+=rd();printf("%ld\n",s);}
