hookline_test(property
  SOURCES call_tree_test.cpp random_program.cpp
  LIBRARIES hookline_program_testing)
