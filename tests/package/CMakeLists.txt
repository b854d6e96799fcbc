hookline_test(package SOURCES package_test.cpp)
add_dependencies(package_test hookline)

list(GET HOOKLINE_LLVM_MAJORS 0 major)
target_compile_definitions(package_test PRIVATE
  HOOKLINE_CMAKE="${CMAKE_COMMAND}"
  HOOKLINE_CLANG="${HOOKLINE_LLVM_${major}_PROGRAMS}/clang"
  HOOKLINE_BUILD_DIR="${PROJECT_BINARY_DIR}"
  HOOKLINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
