hookline_test(runtime
  SOURCES selector_test.cpp system_path_test.cpp trace_file_test.cpp
  LIBRARIES hookline_format hookline_selector)
hookline_test(stacks
  SOURCES source_index_test.cpp
  LIBRARIES hookline_program_testing hookline_stacks)
