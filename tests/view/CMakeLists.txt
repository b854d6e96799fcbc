hookline_test(view
  SOURCES
    command_test.cpp excerpt_test.cpp html_test.cpp http_client.cpp live_test.cpp server_test.cpp
  LIBRARIES hookline_trace_testing hookline_viewer nlohmann_json::nlohmann_json)
add_dependencies(view_test hookline hookline_header)

list(GET HOOKLINE_LLVM_MAJORS 0 major)
target_compile_definitions(view_test PRIVATE
  HOOKLINE_CLANG="${HOOKLINE_LLVM_${major}_PROGRAMS}/clang"
  HOOKLINE_BUILD_DIR="${PROJECT_BINARY_DIR}"
  HOOKLINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
