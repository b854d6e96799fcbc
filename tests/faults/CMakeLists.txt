hookline_test(faults
  SOURCES damage_test.cpp full_disk_test.cpp kill_test.cpp limits_test.cpp oracle.cpp workload.cpp
  LIBRARIES hookline_program_testing hookline_trace_testing PkgConfig::xxhash PkgConfig::zstd)
target_include_directories(faults_test PRIVATE ../property ${PROJECT_SOURCE_DIR}/runtime/format)

# Too long for the suite; `./dev soak` runs it.
add_executable(soak_test EXCLUDE_FROM_ALL soak_test.cpp)
target_include_directories(soak_test PRIVATE ../property)
target_link_libraries(soak_test PRIVATE hookline_db hookline_program_testing GTest::gmock_main)
