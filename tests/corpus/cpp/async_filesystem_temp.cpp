#include <filesystem>
#include <fstream>
#include <future>
#include <iostream>
namespace fs=std::filesystem;
int main(){ auto d=fs::temp_directory_path()/"blind_sum"; fs::create_directories(d);
 {std::ofstream o(d/"a.txt"); o<<std::cin.rdbuf();}
 fs::copy_file(d/"a.txt",d/"b.txt"); fs::rename(d/"b.txt","blind_b.txt");
 auto f=std::async(std::launch::async,[]{std::ifstream i("blind_b.txt");long long n,x,s=0;i>>n;while(i>>x)s+=x;return s;});
 std::cout<<f.get()<<'\n'; fs::remove_all(d); fs::remove("blind_b.txt"); }
