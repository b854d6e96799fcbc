# The Vulkan layer. It loads into users' programs, and so needs no library but libc.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(core_header ${VULKAN_INCLUDE_DIR}/vulkan/vulkan_core.h)
file(GLOB generator generator/*.py)
add_custom_command(OUTPUT ${generated}/vulkan_api.h ${generated}/vulkan_api.cpp VERBATIM
  DEPENDS ${generator} ${VULKAN_REGISTRY} ${core_header}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMAND ${PYTHON3} -B -m generator ${VULKAN_REGISTRY} ${core_header} ${generated})

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(VkLayer_hookline MODULE ${sources} ${generated}/vulkan_api.cpp)
add_dependencies(VkLayer_hookline hookline_header)
target_compile_definitions(VkLayer_hookline PRIVATE VK_NO_PROTOTYPES)
# It takes only headers from these two.
target_include_directories(VkLayer_hookline PRIVATE . ../format/include ../support/include)
target_include_directories(VkLayer_hookline SYSTEM PRIVATE
  ${generated} ${VULKAN_INCLUDE_DIR} ${PROJECT_BINARY_DIR}/include/hookline)
target_link_libraries(VkLayer_hookline PRIVATE hookline_abi fmt::fmt-header-only Threads::Threads)
# Its time goes to the driver, so more optimisation would only lengthen the build.
target_compile_options(VkLayer_hookline PRIVATE -O1)
# The loader unloads a layer with the last instance, but frames count on through the next.
target_link_options(VkLayer_hookline PRIVATE -static-libstdc++ -static-libgcc
  LINKER:-z,nodelete LINKER:-z,defs LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# The loader looks for vulkan/implicit_layer.d in each folder of XDG_DATA_DIRS.
set(folder lib/hookline-gpu)
set_target_properties(VkLayer_hookline PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
configure_file(manifest.json ${PROJECT_BINARY_DIR}/${folder}/vulkan/implicit_layer.d/hookline.json
  COPYONLY)
install(TARGETS VkLayer_hookline LIBRARY DESTINATION ${folder})
install(FILES manifest.json DESTINATION ${folder}/vulkan/implicit_layer.d RENAME hookline.json)
