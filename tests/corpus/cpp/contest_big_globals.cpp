#pragma GCC optimize("O3,unroll-loops")
#include <bits/stdc++.h>
#include <ext/pb_ds/assoc_container.hpp>
#define int long long
using namespace std;
int dp[10005][10005], a[200005];
signed main(){ ios::sync_with_stdio(0); cin.tie(0);
 if(fopen("sum.inp","r")){freopen("sum.inp","r",stdin);freopen("sum.out","w",stdout);}
 int n; cin>>n; for(int i=1;i<=n;i++){cin>>a[i]; dp[i/10005][i%10005]=a[i]+=a[i-1];}
 cout<<dp[n/10005][n%10005]<<'\n'; cerr<<"Time: "<<1.0*clock()/CLOCKS_PER_SEC<<"s\n"; }
