# The runtime inside users' programs. It needs libc alone, and takes no flags from this build: a
# sanitizer or a stack protector in it would run inside every hook.
set(freestanding -fno-exceptions -fno-rtti -fno-builtin -fno-plt -fno-lto -fno-stack-protector
  -fno-sanitize=all -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS)
set(x86_64_options -fcf-protection=full -mno-avx)
set(aarch64_options -mbranch-protection=standard -mno-outline-atomics)
# Nothing unwinds through start-up or with signals blocked, and the tables would be in every program.
set_source_files_properties(module_start.cpp process_state.cpp supply.cpp
  PROPERTIES COMPILE_OPTIONS "-fno-asynchronous-unwind-tables;-fno-unwind-tables")
file(GLOB all_sources *.cpp *.h ../abi/include/hookline/abi/*.h)

function(hookline_hooks machine)
  # As the archive that the flag links.
  set(target hookline_hooks_${machine})
  add_library(${target} STATIC
    hooks.cpp module_start.cpp process_state.cpp supply.cpp thunks_${machine}.S)
  target_link_libraries(${target} PRIVATE hookline_abi)
  target_compile_options(${target} PRIVATE ${ARGN} ${${machine}_options}
    "$<$<COMPILE_LANGUAGE:CXX>:-Oz;${freestanding}>")
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME hookline-${machine}
    ARCHIVE_OUTPUT_DIRECTORY ${HOOKLINE_TOOLCHAIN_DIR})
  install(TARGETS ${target} ARCHIVE DESTINATION lib/hookline)

  # And as assembly, for hookline.h.
  add_custom_command(OUTPUT embedded-${machine}.s DEPENDS ${all_sources} VERBATIM
    COMMAND ${CMAKE_CXX_COMPILER} ${ARGN} ${freestanding} -std=c++20 -Os -fPIC -fvisibility=hidden
      -fno-asynchronous-unwind-tables -fno-unwind-tables
      ${${machine}_options}
      -I${CMAKE_CURRENT_SOURCE_DIR}/../abi/include -S ${CMAKE_CURRENT_SOURCE_DIR}/embedded.cpp
      -o embedded-${machine}.s)
  set(assemblies ${assemblies} embedded-${machine}.s PARENT_SCOPE)
endfunction()

foreach(machine x86_64 aarch64)
  if(machine STREQUAL CMAKE_SYSTEM_PROCESSOR)
    hookline_hooks(${machine})
  elseif(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_ASM_COMPILER_ID STREQUAL Clang
         AND EXISTS /usr/${machine}-linux-gnu/include/c++)
    hookline_hooks(${machine} --target=${machine}-linux-gnu)
  endif()
endforeach()

set(header ${PROJECT_BINARY_DIR}/include/hookline/hookline.h)
add_custom_command(OUTPUT ${header} VERBATIM
  DEPENDS ${assemblies} MakeHeader.cmake ../include/hookline.h ../include/hookline_private.h
  COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${CMAKE_CURRENT_SOURCE_DIR}/..
    -DASSEMBLY_DIR=${CMAKE_CURRENT_BINARY_DIR} -DOUTPUT=${header}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/MakeHeader.cmake)
add_custom_target(hookline_header ALL DEPENDS ${header})
install(FILES ${header} DESTINATION include/hookline)

# Gives clang-tidy a way to compile this file.
add_library(hookline_embedded_for_lint OBJECT EXCLUDE_FROM_ALL embedded.cpp)
target_link_libraries(hookline_embedded_for_lint PRIVATE hookline_abi)
