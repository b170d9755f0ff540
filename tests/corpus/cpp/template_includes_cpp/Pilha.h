#ifndef P_H
#define P_H
#include <vector>
template<class T> class Pilha{std::vector<T> v;public:void push(T);T total();};
#include "Pilha.cpp"
#endif
