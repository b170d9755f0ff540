#include <stdio.h>
#include <omp.h>
int v[50000];
int main(void){
  int n; long long s=0; scanf("%d",&n); for(int i=0;i<n;i++) scanf("%d",v+i);
  omp_set_num_threads(2);
  #pragma omp parallel for reduction(+:s)
  for(int i=0;i<n;i++) s+=v[i];
  printf("%lld\n",s);
}
