hookline_test(runtime
  SOURCES selector_test.cpp trace_file_test.cpp
  LIBRARIES hookline_format hookline_selector)
