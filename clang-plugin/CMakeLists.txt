# Both kinds of module take LLVM's symbols from the compiler that loads them.
function(hookline_compiler_module name)
  add_library(hookline_${name} MODULE ${ARGN})
  target_link_libraries(hookline_${name} PRIVATE hookline_abi hookline_support)
  target_link_options(hookline_${name} PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(hookline_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${HOOKLINE_TOOLCHAIN_DIR})
  install(TARGETS hookline_${name} LIBRARY DESTINATION lib/hookline)
endfunction()

hookline_compiler_module(loader loader.cpp)
target_link_libraries(hookline_loader PRIVATE ${CMAKE_DL_LIBS})

foreach(major IN LISTS HOOKLINE_LLVM_MAJORS)
  set(target hookline_plugin-${major})
  hookline_compiler_module(plugin-${major}
    attributes.cpp boundaries.cpp call_sites.cpp calling_convention.cpp descriptors.cpp guard.cpp
    inline_hooks.cpp inlined_copies.cpp inlined_zones.cpp passes.cpp plugin.cpp policy.cpp shape.cpp
    skip_list.cpp source.cpp ../runtime/names/qualified_name.cpp)
  target_include_directories(${target} SYSTEM PRIVATE ${HOOKLINE_LLVM_${major}_HEADERS})
  target_include_directories(${target} PRIVATE ../runtime/names/include)
  target_link_libraries(${target} PRIVATE hookline_selector)
  # LLVM may be built without RTTI. One unit, because its headers take most of the time to compile.
  target_compile_options(${target} PRIVATE -fno-rtti)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endforeach()
