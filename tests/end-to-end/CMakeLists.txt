hookline_test(end_to_end
  SOURCES
    build_tools_test.cpp children_test.cpp containers_test.cpp coroutines_test.cpp scale_test.cpp
    signal_stack_test.cpp
    api_test.cpp budget_test.cpp flight_test.cpp live_test.cpp toggle_test.cpp
    attach_test.cpp calling_convention_test.cpp control_flow_test.cpp death_test.cpp flag_test.cpp
    libraries_test.cpp linking_test.cpp processes_test.cpp record_test.cpp
    selection_test.cpp threads_test.cpp why_test.cpp workloads_test.cpp
  LIBRARIES hookline_program_testing)

add_library(hookline_program_testing STATIC program_test.cpp)
target_compile_options(hookline_program_testing PRIVATE -O0)
target_include_directories(hookline_program_testing PUBLIC .)
target_link_libraries(hookline_program_testing PUBLIC hookline_testing GTest::gmock)
add_dependencies(hookline_program_testing hookline hookline_header)

set(majors)
foreach(major IN LISTS HOOKLINE_LLVM_MAJORS)
  if(EXISTS ${HOOKLINE_LLVM_${major}_PROGRAMS}/clang)
    list(APPEND majors ${major})
  endif()
endforeach()
list(JOIN majors "," majors)
target_compile_definitions(hookline_program_testing PUBLIC
  HOOKLINE_CLANG_MAJORS=${majors}
  HOOKLINE_BUILD_DIR="${PROJECT_BINARY_DIR}"
  HOOKLINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
