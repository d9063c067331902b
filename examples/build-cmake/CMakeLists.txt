# With asyncgen installed: cmake -B build && cmake --build build && build/mail CMakeLists.txt
cmake_minimum_required(VERSION 3.20)
project(mail C)
find_package(asyncgen 0.2 REQUIRED)

set(source ../mail)
add_executable(mail ${source}/main.c ${source}/mail.c)
asyncgen_generate(mail HEADERS ${source}/mail.h SETTINGS ${source}/async.ini)
