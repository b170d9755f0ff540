#include <iostream>
#include "Pilha.h"
int main(){Pilha<long long> p;long long n,x;std::cin>>n;while(n--){std::cin>>x;p.push(x);}std::cout<<p.total()<<"\n";}
