# Ways to find a dependency. What is missing is collected, so that one message names it all, with
# the command that installs it. PACKAGES are Debian's and Ubuntu's.

# hookline_missing(NAME PACKAGES...)
function(hookline_missing name)
  set_property(GLOBAL APPEND PROPERTY HOOKLINE_MISSING_NAMES "${name}")
  set_property(GLOBAL APPEND PROPERTY HOOKLINE_MISSING_PACKAGES ${ARGN})
endfunction()

function(hookline_stop_if_missing)
  get_property(names GLOBAL PROPERTY HOOKLINE_MISSING_NAMES)
  get_property(packages GLOBAL PROPERTY HOOKLINE_MISSING_PACKAGES)
  if(names)
    list(REMOVE_DUPLICATES packages)
    list(JOIN names ", " names)
    list(JOIN packages " " packages)
    # The leading spaces keep CMake from wrapping the lines.
    message(FATAL_ERROR " Hookline's build lacks: ${names}\n"
      " On Debian or Ubuntu:\n   sudo apt-get install ${packages}")
  endif()
endfunction()

# hookline_need_package(CMAKE_PACKAGE PACKAGES...)
macro(hookline_need_package name)
  find_package(${name} QUIET)
  if(NOT ${name}_FOUND)
    hookline_missing(${name} ${ARGN})
  endif()
endmacro()

# hookline_need_module(NAME PKG_CONFIG_MODULE PACKAGES...) makes the target PkgConfig::NAME.
macro(hookline_need_module name module)
  pkg_check_modules(${name} QUIET IMPORTED_TARGET ${module})
  if(NOT ${name}_FOUND)
    hookline_missing(${module} ${ARGN})
  endif()
endmacro()

# hookline_need_header(FOLDER_VARIABLE HEADER PACKAGES...)
function(hookline_need_header variable header)
  find_path(${variable} ${header})
  if(NOT ${variable})
    hookline_missing(${header} ${ARGN})
  endif()
endfunction()

# hookline_need_program(VARIABLE PROGRAM PACKAGES...)
function(hookline_need_program variable program)
  find_program(${variable} ${program})
  if(NOT ${variable})
    hookline_missing(${program} ${ARGN})
  endif()
endfunction()
