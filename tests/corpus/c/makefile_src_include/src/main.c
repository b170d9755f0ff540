#include <stdio.h>
#include <vetor.h>
int v[MAXN];
int main(void){int n;scanf("%d",&n);for(int i=0;i<n;i++)scanf("%d",v+i);printf("%lld\n",soma(v,n));}
