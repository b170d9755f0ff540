long long soma(const int*,int);
