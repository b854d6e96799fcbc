# Provides hookline_instrument(), the executable Hookline::hookline, and Hookline::header for code
# that includes <hookline.h> but is not always instrumented.
if(CMAKE_VERSION VERSION_LESS 3.22)
  set(Hookline_FOUND FALSE)
  set(Hookline_NOT_FOUND_MESSAGE "Hookline needs CMake 3.22 or later")
  return()
endif()

# Found from this file's place, so that the prefix can be moved.
file(REAL_PATH "${CMAKE_CURRENT_LIST_DIR}" _hookline_prefix)
get_filename_component(_hookline_prefix "${_hookline_prefix}/../../.." ABSOLUTE)
set_property(GLOBAL PROPERTY HOOKLINE_PREFIX "${_hookline_prefix}")

if(NOT TARGET Hookline::hookline)
  add_executable(Hookline::hookline IMPORTED)
  set_property(TARGET Hookline::hookline
    PROPERTY IMPORTED_LOCATION "${_hookline_prefix}/bin/hookline")
  add_library(Hookline::header INTERFACE IMPORTED)
  set_property(TARGET Hookline::header
    PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${_hookline_prefix}/include/hookline")
endif()
unset(_hookline_prefix)

include("${CMAKE_CURRENT_LIST_DIR}/HooklineInstrument.cmake")
