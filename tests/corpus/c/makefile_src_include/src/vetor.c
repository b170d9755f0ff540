#include <vetor.h>
long long soma(const int*v,int n){long long s=0;while(n--)s+=*v++;return s;}
