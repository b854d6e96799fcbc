# Built only by `./dev fuzz`, in a folder whose HOOKLINE_SANITIZE has fuzzer-no-link.
add_custom_target(fuzzers)

add_library(hookline_fuzzing STATIC EXCLUDE_FROM_ALL fuzzer.cpp trace_recipe.cpp)
target_include_directories(hookline_fuzzing PRIVATE ${PROJECT_SOURCE_DIR}/runtime/format)
target_link_libraries(hookline_fuzzing PUBLIC hookline_format hookline_testing PkgConfig::xxhash)

function(hookline_fuzzer name)
  add_executable(${name}_fuzzer EXCLUDE_FROM_ALL ${name}_fuzzer.cpp)
  target_link_libraries(${name}_fuzzer PRIVATE hookline_fuzzing ${ARGN})
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name}_fuzzer)
endfunction()

hookline_fuzzer(block)
hookline_fuzzer(chunk hookline_core)
hookline_fuzzer(import hookline_db)
hookline_fuzzer(shared_memory hookline_fake_program)
