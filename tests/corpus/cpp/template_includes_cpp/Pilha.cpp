#ifndef P_CPP
#define P_CPP
#include "Pilha.h"
template<class T> void Pilha<T>::push(T x){v.push_back(x);}
template<class T> T Pilha<T>::total(){T s=0;for(T x:v)s+=x;return s;}
#endif
