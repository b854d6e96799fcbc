hookline_library(toolchain
  SOURCES compiler.cpp flag.cpp
  PUBLIC hookline_support
  PRIVATE hookline_abi hookline_selector)
