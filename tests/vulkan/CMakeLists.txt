set(programs ${CMAKE_CURRENT_BINARY_DIR}/programs)
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/vulkan ${programs})

foreach(program offscreen overlaps)
  add_executable(${program} ../programs/vulkan/${program}.c)
  target_link_libraries(${program} PRIVATE scene_gpu Threads::Threads)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${programs})
endforeach()
foreach(layer counting_layer quirks_layer)
  add_library(${layer} MODULE ../programs/vulkan/${layer}.c)
  target_link_options(${layer} PRIVATE LINKER:-Bsymbolic)
  configure_file(../programs/vulkan/${layer}.json ${programs}/${layer}.json COPYONLY)
  set_target_properties(${layer} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${programs})
endforeach()

file(GLOB lavapipe /usr/share/vulkan/icd.d/lvp_icd*.json)
list(JOIN lavapipe ":" lavapipe)
hookline_test(vulkan
  SOURCES bound_state_test.cpp offscreen_test.cpp overlaps_test.cpp stalls_test.cpp window_test.cpp
  LIBRARIES hookline_support hookline_trace_testing)
add_dependencies(vulkan_test hookline offscreen overlaps counting_layer quirks_layer crowd scene
  VkLayer_hookline)
target_compile_definitions(vulkan_test PRIVATE
  HOOKLINE_EXECUTABLE="$<TARGET_FILE:hookline>"
  HOOKLINE_LAVAPIPE="${lavapipe}"
  HOOKLINE_VULKAN_PROGRAMS="${programs}")
