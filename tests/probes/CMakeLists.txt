add_custom_command(OUTPUT plain DEPENDS plain.cc VERBATIM
  COMMAND g++ -O2 -g -pthread ${CMAKE_CURRENT_SOURCE_DIR}/plain.cc -o plain)
hookline_test(probes SOURCES probes_test.cpp plain LIBRARIES hookline_program_testing)
