set(programs ${CMAKE_CURRENT_BINARY_DIR}/programs)
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/vulkan ${programs})

add_executable(offscreen ../programs/vulkan/offscreen.c)
target_link_libraries(offscreen PRIVATE scene_gpu)
add_library(quirks_layer MODULE ../programs/vulkan/quirks_layer.c)
target_link_options(quirks_layer PRIVATE LINKER:-Bsymbolic)
configure_file(../programs/vulkan/quirks_layer.json ${programs}/quirks_layer.json COPYONLY)
set_target_properties(offscreen quirks_layer PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${programs} LIBRARY_OUTPUT_DIRECTORY ${programs})

file(GLOB lavapipe /usr/share/vulkan/icd.d/lvp_icd*.json)
list(JOIN lavapipe ":" lavapipe)
hookline_test(vulkan SOURCES offscreen_test.cpp window_test.cpp LIBRARIES hookline_support)
add_dependencies(vulkan_test hookline offscreen quirks_layer scene VkLayer_hookline)
target_compile_definitions(vulkan_test PRIVATE
  HOOKLINE_EXECUTABLE="$<TARGET_FILE:hookline>"
  HOOKLINE_LAVAPIPE="${lavapipe}"
  HOOKLINE_VULKAN_PROGRAMS="${programs}")
