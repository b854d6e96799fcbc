# Sets HOOKLINE_LLVM_MAJORS to the versions from 18 up whose development files are installed, oldest
# first, and HOOKLINE_LLVM_<major>_HEADERS, _LIBRARIES and _PROGRAMS for each. LLVM's own CMake
# package cannot be loaded for two versions at once.
set(HOOKLINE_LLVM_CONFIGS "" CACHE STRING "The llvm-config programs to use; empty means all found")

set(configs ${HOOKLINE_LLVM_CONFIGS})
if(NOT configs)
  string(REPLACE ":" ";" patterns "$ENV{PATH}")
  list(TRANSFORM patterns APPEND "/llvm-config*")
  file(GLOB configs ${patterns})
endif()

set(HOOKLINE_LLVM_MAJORS)
foreach(config IN LISTS configs)
  execute_process(COMMAND ${config} --version --includedir --libdir --bindir
    OUTPUT_VARIABLE answer ERROR_QUIET)
  if(NOT answer MATCHES "^([0-9]+)[^\n]*\n([^\n]+)\n([^\n]+)\n([^\n]+)")
    continue()
  endif()
  set(major ${CMAKE_MATCH_1})
  if(major GREATER_EQUAL 18 AND EXISTS ${CMAKE_MATCH_2}/llvm/IR/PassManager.h
     AND NOT major IN_LIST HOOKLINE_LLVM_MAJORS)
    list(APPEND HOOKLINE_LLVM_MAJORS ${major})
    set(HOOKLINE_LLVM_${major}_HEADERS ${CMAKE_MATCH_2})
    set(HOOKLINE_LLVM_${major}_LIBRARIES ${CMAKE_MATCH_3})
    set(HOOKLINE_LLVM_${major}_PROGRAMS ${CMAKE_MATCH_4})
  endif()
endforeach()
list(SORT HOOKLINE_LLVM_MAJORS COMPARE NATURAL)

# HOOKLINE_LLVM_TO_INSTALL is the version whose packages are advised.
if(HOOKLINE_LLVM_MAJORS)
  list(GET HOOKLINE_LLVM_MAJORS 0 HOOKLINE_LLVM_TO_INSTALL)
  message(STATUS "Hookline plugins for Clang: ${HOOKLINE_LLVM_MAJORS}")
else()
  set(HOOKLINE_LLVM_TO_INSTALL 19)
  hookline_missing("the development files of LLVM 18 or later" clang-19 llvm-19-dev)
endif()
