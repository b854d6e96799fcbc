file(GLOB sources CONFIGURE_DEPENDS
  *.cpp control/*.cpp events/*.cpp functions/*.cpp output/*.cpp system/*.cpp)
# They need the same headers, so they compile soonest together.
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP recorder)
hookline_library(recorder
  SOURCES ${sources}
  PUBLIC hookline_format hookline_selector hookline_stacks
  PRIVATE hookline_abi hookline_names PkgConfig::libelf Threads::Threads tomlplusplus::tomlplusplus)
add_subdirectory(kernel)
add_subdirectory(probes)
add_subdirectory(memory)
