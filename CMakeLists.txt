cmake_minimum_required(VERSION 3.22)
project(Hookline VERSION 0.1.0 LANGUAGES C CXX ASM)

option(HOOKLINE_BUILD_TESTS "Build the test suite" OFF)
option(HOOKLINE_BUILD_PYTHON "Configure the Python extension, which `pip install .` builds" OFF)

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

include(cmake/Dependencies.cmake)
include(cmake/Library.cmake)
if(NOT SKBUILD)
  include(cmake/FindLlvmMajors.cmake)
endif()

add_subdirectory(runtime)
add_subdirectory(trace-db)
if(NOT SKBUILD)
  add_subdirectory(clang-plugin)
  add_subdirectory(viewer-host)
  add_subdirectory(cli)
  add_subdirectory(cmake/package)
endif()
if(HOOKLINE_BUILD_PYTHON)
  add_subdirectory(py)
endif()

if(HOOKLINE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/Sanitizers.cmake)
