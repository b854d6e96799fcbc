cmake_minimum_required(VERSION 3.22)
project(Hookline VERSION 0.1.0 LANGUAGES NONE)

option(HOOKLINE_BUILD_TESTS "Build the test suite" OFF)
option(HOOKLINE_BUILD_PYTHON "Build the Python extension" OFF)
option(HOOKLINE_BUILD_VIEWER "Build the web viewer, which needs npm and a WebAssembly toolchain" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Designated initializers leave out the fields whose defaults are right.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

# The build tree is laid out as the installed one is.
set(HOOKLINE_TOOLCHAIN_DIR ${PROJECT_BINARY_DIR}/lib/hookline)

include(cmake/Missing.cmake)
include(cmake/FindLlvmMajors.cmake)
include(cmake/Compilers.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Library.cmake)

add_subdirectory(runtime)
add_subdirectory(trace-db)
add_subdirectory(clang-plugin)
add_subdirectory(viewer-host)
add_subdirectory(cli)
add_subdirectory(cmake/package)
if(HOOKLINE_BUILD_VIEWER)
  add_subdirectory(viewer-web)
endif()
if(HOOKLINE_BUILD_PYTHON)
  add_subdirectory(py)
endif()

if(HOOKLINE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/Sanitizers.cmake)
include(cmake/UnityBuild.cmake)
