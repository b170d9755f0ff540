project(soma)
add_executable(soma main.cpp)
