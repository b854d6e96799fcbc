file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(hookline_recorder PRIVATE ${sources})

# NAME.bpf.c becomes the bytes from `hookline_NAME_begin` to `hookline_NAME_end`. The kernel's own
# headers are enough, since the programs declare the few types that they read.
function(hookline_bpf_program name)
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  list(GET HOOKLINE_LLVM_MAJORS 0 major)
  add_custom_command(OUTPUT ${name}.bpf.o VERBATIM
    DEPENDS ${name}.bpf.c ${name}_event.h ${here}/task_ids.bpf.h
    COMMAND ${HOOKLINE_LLVM_${major}_PROGRAMS}/clang -target bpf -O2 -g -Wall
      -DHOOKLINE_${CMAKE_SYSTEM_PROCESSOR} -idirafter /usr/include/${CMAKE_LIBRARY_ARCHITECTURE}
      ${libbpf_CFLAGS} -c ${CMAKE_CURRENT_SOURCE_DIR}/${name}.bpf.c -o ${name}.bpf.o)
  # Assembled here, so that a compiler cache cannot miss a change to what is included.
  add_custom_command(OUTPUT ${name}_object.o DEPENDS ${name}.bpf.o ${here}/bpf_object.S VERBATIM
    COMMAND ${CMAKE_C_COMPILER} -c ${here}/bpf_object.S -o ${name}_object.o
      -DOBJECT="${name}.bpf.o" -DBEGIN=hookline_${name}_begin -DEND=hookline_${name}_end)
  add_library(hookline_${name}_object STATIC ${CMAKE_CURRENT_BINARY_DIR}/${name}_object.o)
  set_target_properties(hookline_${name}_object PROPERTIES LINKER_LANGUAGE C)
endfunction()
hookline_bpf_program(scheduler)

execute_process(COMMAND ${CMAKE_C_COMPILER} -E -dM -include asm/unistd.h -x c /dev/null
  OUTPUT_VARIABLE macros)
string(REGEX MATCHALL "#define __NR_[a-z0-9_]+" calls "${macros}")
list(FILTER calls EXCLUDE REGEX "__NR_(syscalls|arch_specific_syscall)$")
list(TRANSFORM calls REPLACE "#define __NR_(.+)" "{__NR_\\1, \"\\1\"},\n")
list(JOIN calls "" calls)
file(CONFIGURE OUTPUT system_calls.inc CONTENT "${calls}")

target_include_directories(hookline_recorder PRIVATE .. ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(hookline_recorder PRIVATE hookline_scheduler_object PkgConfig::libbpf)
