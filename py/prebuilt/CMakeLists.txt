# Packs a finished build, made with HOOKLINE_BUILD_PYTHON, into a wheel and compiles nothing:
#   pip wheel --no-deps . -Ccmake.source-dir=py/prebuilt -Ccmake.define.HOOKLINE_BUILD=$PWD/build
cmake_minimum_required(VERSION 3.22)
project(HooklinePrebuilt LANGUAGES NONE)

set(extension ${HOOKLINE_BUILD}/py/extension/_core.${SKBUILD_SOABI}.so)
if(NOT EXISTS ${extension})
  message(FATAL_ERROR " ${extension} is missing; build with HOOKLINE_BUILD_PYTHON for this Python")
endif()
install(PROGRAMS ${extension} DESTINATION ${SKBUILD_PLATLIB_DIR}/hookline)
install(SCRIPT ${HOOKLINE_BUILD}/cmake_install.cmake)
