# Unless told otherwise, Hookline is built by a Clang that it has a plugin for.
foreach(major IN LISTS HOOKLINE_LLVM_MAJORS)
  set(programs ${HOOKLINE_LLVM_${major}_PROGRAMS})
  if(NOT CMAKE_C_COMPILER AND NOT CMAKE_CXX_COMPILER AND "$ENV{CC}$ENV{CXX}" STREQUAL ""
     AND EXISTS ${programs}/clang++)
    set(CMAKE_C_COMPILER ${programs}/clang)
    set(CMAKE_CXX_COMPILER ${programs}/clang++)
  endif()
endforeach()

include(CheckLanguage)
if("$ENV{CXX}" STREQUAL "")
  check_language(CXX)
  if(NOT CMAKE_CXX_COMPILER)
    unset(CMAKE_CXX_COMPILER CACHE)
    # No library can be looked for without it.
    hookline_missing("a C++ compiler" clang-${HOOKLINE_LLVM_TO_INSTALL})
    hookline_stop_if_missing()
  endif()
endif()
enable_language(C CXX ASM)
