hookline_test(end_to_end
  SOURCES
    build_tools_test.cpp children_test.cpp containers_test.cpp coroutines_test.cpp scale_test.cpp
    signal_stack_test.cpp
    api_test.cpp budget_test.cpp flight_test.cpp live_test.cpp toggle_test.cpp
    attach_test.cpp calling_convention_test.cpp control_flow_test.cpp death_test.cpp flag_test.cpp
    libraries_test.cpp linking_test.cpp processes_test.cpp program_test.cpp record_test.cpp
    selection_test.cpp threads_test.cpp why_test.cpp workloads_test.cpp)
add_dependencies(end_to_end_test hookline hookline_header)

set(majors)
foreach(major IN LISTS HOOKLINE_LLVM_MAJORS)
  if(EXISTS ${HOOKLINE_LLVM_${major}_PROGRAMS}/clang)
    list(APPEND majors ${major})
  endif()
endforeach()
list(JOIN majors "," majors)
target_compile_definitions(end_to_end_test PRIVATE
  HOOKLINE_CLANG_MAJORS=${majors}
  HOOKLINE_BUILD_DIR="${PROJECT_BINARY_DIR}"
  HOOKLINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
