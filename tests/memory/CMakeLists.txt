hookline_test(memory
  SOURCES heap_test.cpp note_stacks_test.cpp usage_test.cpp
  LIBRARIES hookline_db hookline_program_testing)

# Built once, without the flag and without frame pointers.
add_executable(heap_program ../programs/heap.cpp)
target_compile_options(heap_program PRIVATE -O2 -g -fomit-frame-pointer -w)
target_include_directories(heap_program PRIVATE ${PROJECT_BINARY_DIR}/include/hookline)
target_link_libraries(heap_program PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(heap_program hookline_header)
add_dependencies(memory_test heap_program)
target_compile_definitions(memory_test PRIVATE HOOKLINE_HEAP_PROGRAM="$<TARGET_FILE:heap_program>")
