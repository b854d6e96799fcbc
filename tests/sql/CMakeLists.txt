hookline_test(sql
  SOURCES docs_test.cpp extension_test.cpp plain_test.cpp untrusted_test.cpp
  LIBRARIES hookline_trace_testing)
add_dependencies(sql_test hookline hookline_header hookline_sqlite)

list(GET HOOKLINE_LLVM_MAJORS 0 major)
target_compile_definitions(sql_test PRIVATE
  HOOKLINE_CLANG="${HOOKLINE_LLVM_${major}_PROGRAMS}/clang"
  HOOKLINE_EXECUTABLE="$<TARGET_FILE:hookline>"
  HOOKLINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
