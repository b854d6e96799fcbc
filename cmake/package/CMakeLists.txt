# What `find_package(Hookline)` loads. It is also laid out in the build tree, which is thus a prefix.
include(CMakePackageConfigHelpers)

set(package_dir ${PROJECT_BINARY_DIR}/lib/cmake/Hookline)
foreach(file HooklineConfig.cmake HooklineInstrument.cmake)
  configure_file(${file} ${package_dir}/${file} COPYONLY)
endforeach()
write_basic_package_version_file(${package_dir}/HooklineConfigVersion.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(DIRECTORY ${package_dir} DESTINATION lib/cmake)
