// Soma.cpp : Este arquivo contém a função 'main'.
#include "pch.h"
#pragma warning(disable:4996)
int main(){ std::locale::global(std::locale("")); int n; std::cin>>n; std::vector<long long> v(n); for(auto&x:v) std::cin>>x;
std::cout<<std::accumulate(v.begin(),v.end(),0LL)<<std::endl; std::cin.get(); }
