#include <stdio.h>
#include <stdlib.h>
#include <locale.h>
/* Exercício 1 – somatório */
main(){
  setlocale(LC_ALL,"Portuguese");
  char titulo[8]="números";
  int n,i; long long s=0,x;
  scanf("%d",&n);
  for(i=0;i<n;i++){scanf("%lld",&x);s+=x;}
  printf("%lld\n",s);
  system("PAUSE");
  return 0;
}
