# cmake -S . -B build -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_PREFIX_PATH=HOOKLINE_PREFIX
cmake_minimum_required(VERSION 3.22)
project(Game LANGUAGES CXX)

find_package(Hookline REQUIRED)
find_package(Threads REQUIRED)

add_executable(game main.cpp map.cpp)
target_compile_features(game PRIVATE cxx_std_20)
target_link_libraries(game PRIVATE Threads::Threads)
hookline_instrument(game)
