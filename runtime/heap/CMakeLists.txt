# Preloaded into users' programs, to which it adds no other library. Its copy of the compiler's
# unwinder is private, so the program's exceptions never meet it.
add_library(hookline_heap MODULE
  allocator.cpp call_frames.cpp code_map.cpp malloc.cpp unwinder.cpp)
target_include_directories(hookline_heap PRIVATE ../hooks)
target_link_libraries(hookline_heap PRIVATE hookline_abi hookline_hooks_${CMAKE_SYSTEM_PROCESSOR})
target_compile_options(hookline_heap PRIVATE -O2 -fno-exceptions -fno-rtti -fno-builtin -fno-plt
  -fno-sanitize=all -fasynchronous-unwind-tables -ftls-model=initial-exec -U_GLIBCXX_ASSERTIONS)
target_link_options(hookline_heap PRIVATE -static-libgcc LINKER:-z,now,-z,defs,--as-needed)
set_target_properties(hookline_heap PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS hookline_heap LIBRARY DESTINATION lib)
