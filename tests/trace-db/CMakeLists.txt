add_subdirectory(support)

hookline_test(db
  SOURCES
    check_test.cpp database_test.cpp files_test.cpp fixtures_test.cpp frames_test.cpp
    import_test.cpp model_test.cpp regression_test.cpp repair_test.cpp scale_test.cpp
    check_plan_test.cpp clock_test.cpp timeline_test.cpp views_test.cpp why_test.cpp
  LIBRARIES hookline_trace_testing SQLite::SQLite3)
target_compile_definitions(db_test PRIVATE HOOKLINE_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")

add_executable(make_fixtures make_fixtures.cpp)
target_link_libraries(make_fixtures PRIVATE hookline_trace_testing)
