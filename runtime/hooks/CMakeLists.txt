# The archive that the flag links into users' programs. It needs libc alone, and takes no flags
# from this build: a sanitizer or a stack protector in it would run inside every hook.
function(hookline_hooks machine)
  set(target hookline_hooks_${machine})
  add_library(${target} STATIC
    hooks.cpp module_start.cpp process_state.cpp supply.cpp thunks_${machine}.S)
  target_link_libraries(${target} PRIVATE hookline_abi)
  target_compile_options(${target} PRIVATE ${ARGN}
    $<$<COMPILE_LANGUAGE:CXX>:-Oz -fno-exceptions -fno-rtti -fno-builtin -fno-plt -fno-lto
      -fno-stack-protector -fno-sanitize=all -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS>)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME hookline-${machine}
    ARCHIVE_OUTPUT_DIRECTORY ${HOOKLINE_TOOLCHAIN_DIR})
  install(TARGETS ${target} ARCHIVE DESTINATION lib/hookline)
endfunction()

set(x86_64_options -fcf-protection=full -mno-avx)
set(aarch64_options -mbranch-protection=standard -mno-outline-atomics)

foreach(machine x86_64 aarch64)
  if(machine STREQUAL CMAKE_SYSTEM_PROCESSOR)
    hookline_hooks(${machine} ${${machine}_options})
  elseif(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_ASM_COMPILER_ID STREQUAL Clang
         AND EXISTS /usr/${machine}-linux-gnu/include/c++)
    hookline_hooks(${machine} --target=${machine}-linux-gnu ${${machine}_options})
  endif()
endforeach()
