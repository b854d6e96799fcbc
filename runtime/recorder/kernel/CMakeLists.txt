file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(hookline_recorder PRIVATE ${sources})

# The kernel's own headers are enough, since the program declares the few types that it reads.
list(GET HOOKLINE_LLVM_MAJORS 0 major)
add_custom_command(OUTPUT scheduler.bpf.o DEPENDS scheduler.bpf.c scheduler_event.h VERBATIM
  COMMAND ${HOOKLINE_LLVM_${major}_PROGRAMS}/clang -target bpf -O2 -g -Wall
    -DHOOKLINE_${CMAKE_SYSTEM_PROCESSOR} -idirafter /usr/include/${CMAKE_LIBRARY_ARCHITECTURE}
    ${libbpf_CFLAGS} -c ${CMAKE_CURRENT_SOURCE_DIR}/scheduler.bpf.c -o scheduler.bpf.o)
# Assembled here, so that a compiler cache cannot miss a change to what is included.
add_custom_command(OUTPUT scheduler_object.o DEPENDS scheduler.bpf.o scheduler_object.S VERBATIM
  COMMAND ${CMAKE_C_COMPILER} -c ${CMAKE_CURRENT_SOURCE_DIR}/scheduler_object.S -o scheduler_object.o)
add_library(hookline_scheduler_object STATIC ${CMAKE_CURRENT_BINARY_DIR}/scheduler_object.o)
set_target_properties(hookline_scheduler_object PROPERTIES LINKER_LANGUAGE C)

execute_process(COMMAND ${CMAKE_C_COMPILER} -E -dM -include asm/unistd.h -x c /dev/null
  OUTPUT_VARIABLE macros)
string(REGEX MATCHALL "#define __NR_[a-z0-9_]+" calls "${macros}")
list(FILTER calls EXCLUDE REGEX "__NR_(syscalls|arch_specific_syscall)$")
list(TRANSFORM calls REPLACE "#define __NR_(.+)" "{__NR_\\1, \"\\1\"},\n")
list(JOIN calls "" calls)
file(CONFIGURE OUTPUT system_calls.inc CONTENT "${calls}")

target_include_directories(hookline_recorder PRIVATE .. ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(hookline_recorder PRIVATE hookline_scheduler_object PkgConfig::libbpf)
