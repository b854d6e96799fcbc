find_package(GTest REQUIRED)
include(GoogleTest)

# One executable per folder: `NAME_test`.
function(hookline_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE hookline_testing GTest::gmock_main ${arg_LIBRARIES})
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
endfunction()

add_subdirectory(support)
add_subdirectory(runtime)
add_subdirectory(end-to-end)
add_subdirectory(package)
add_subdirectory(trace-db)
add_subdirectory(cli)
add_subdirectory(doctor)
