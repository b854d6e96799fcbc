add_subdirectory(support)
add_subdirectory(selector)
add_subdirectory(format)

# The Python package only reads captures, and builds without LLVM.
if(SKBUILD)
  return()
endif()

add_subdirectory(abi)
add_subdirectory(hooks)
add_subdirectory(names)
add_subdirectory(recorder)
add_subdirectory(toolchain)
add_subdirectory(doctor)

