#include <filesystem>
#include <fstream>
#include <iostream>
int main() {
    auto path = std::filesystem::temp_directory_path() / "numbers.txt";
    std::ofstream(path) << std::cin.rdbuf();
    std::ifstream numbers(path);
    long x, sum = 0;
    for (numbers >> x; numbers >> x;) sum += x;
    std::filesystem::remove(path);
    std::cout << sum << '\n';
}
