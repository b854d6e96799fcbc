hookline_test(export
  SOURCES chrome_test.cpp consumers_test.cpp output_test.cpp round_trip_test.cpp
  LIBRARIES hookline_trace_testing nlohmann_json::nlohmann_json)
add_dependencies(export_test hookline)

list(GET HOOKLINE_LLVM_MAJORS 0 major)
target_compile_definitions(export_test PRIVATE
  HOOKLINE_CLANG="${HOOKLINE_LLVM_${major}_PROGRAMS}/clang"
  HOOKLINE_BUILD_DIR="${PROJECT_BINARY_DIR}"
  HOOKLINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
