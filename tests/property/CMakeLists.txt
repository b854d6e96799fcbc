add_library(hookline_program_testing STATIC ../end-to-end/program_test.cpp)
target_include_directories(hookline_program_testing PUBLIC ../end-to-end)
target_compile_definitions(hookline_program_testing
  PUBLIC $<TARGET_PROPERTY:end_to_end_test,COMPILE_DEFINITIONS>)
target_link_libraries(hookline_program_testing PUBLIC hookline_testing)
add_dependencies(hookline_program_testing hookline hookline_header)

hookline_test(property
  SOURCES call_tree_test.cpp random_program.cpp
  LIBRARIES hookline_program_testing)
