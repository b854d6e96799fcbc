file(GLOB sources CONFIGURE_DEPENDS *.cpp)
hookline_library(stacks
  SOURCES ${sources}
  PUBLIC hookline_format
  PRIVATE hookline_names PkgConfig::libdw PkgConfig::zstd Threads::Threads ZLIB::ZLIB ${CMAKE_DL_LIBS})
target_include_directories(hookline_stacks SYSTEM PRIVATE ${capstone_INCLUDE_DIRS})
