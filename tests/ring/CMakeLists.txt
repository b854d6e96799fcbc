# Only its descriptors are used: the recorder reads them from the file.
add_library(sample_module MODULE ../programs/sample_module.c)
target_include_directories(sample_module PRIVATE ${PROJECT_BINARY_DIR}/include/hookline)
add_dependencies(sample_module hookline_header)

add_library(hookline_fake_program STATIC fake_program.cpp)
target_include_directories(hookline_fake_program PUBLIC . ${PROJECT_SOURCE_DIR}/runtime/recorder)
target_link_libraries(hookline_fake_program PUBLIC hookline_abi hookline_recorder hookline_testing)
target_compile_definitions(hookline_fake_program PRIVATE
  HOOKLINE_SAMPLE_MODULE="$<TARGET_FILE:sample_module>")
add_dependencies(hookline_fake_program sample_module)

hookline_test(ring SOURCES ring_test.cpp ring_writer.cpp LIBRARIES hookline_fake_program)
target_include_directories(ring_test PRIVATE ${PROJECT_SOURCE_DIR}/runtime/hooks)

hookline_test(recorder SOURCES clock_test.cpp stray_test.cpp LIBRARIES hookline_fake_program)

# The ring's test is worth something only if it notices a release store that has become relaxed.
if(HOOKLINE_SANITIZE STREQUAL thread)
  add_executable(weakened_ring ring_test.cpp ring_writer.cpp)
  target_include_directories(weakened_ring PRIVATE ${PROJECT_SOURCE_DIR}/runtime/hooks)
  target_link_libraries(weakened_ring PRIVATE hookline_fake_program GTest::gmock_main)
  target_compile_definitions(weakened_ring PRIVATE HOOKLINE_WEAKEN_ORDERING)
  add_dependencies(ring_test weakened_ring)
  add_test(NAME Ring.FailsWhenAnOrderingIsWeakened COMMAND weakened_ring)
  set_tests_properties(Ring.FailsWhenAnOrderingIsWeakened PROPERTIES
    PASS_REGULAR_EXPRESSION "ThreadSanitizer: data race" TIMEOUT 300)
endif()
