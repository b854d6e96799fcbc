# Needs libvulkan-dev, libxcb1-dev and glslang-tools, and nothing of Hookline's.
cmake_minimum_required(VERSION 3.22)
project(Scene LANGUAGES C)

find_package(Vulkan REQUIRED)
find_program(GLSLANG glslangValidator REQUIRED)

add_library(scene_gpu STATIC gpu.c)
target_include_directories(scene_gpu PUBLIC .)
target_link_libraries(scene_gpu PUBLIC Vulkan::Vulkan)
foreach(shader grid.vert shade.frag spin.comp)
  add_custom_command(OUTPUT ${shader}.spv DEPENDS ${shader} VERBATIM
    COMMAND ${GLSLANG} --quiet -V ${CMAKE_CURRENT_SOURCE_DIR}/${shader} -o ${shader}.spv)
  target_sources(scene_gpu PRIVATE ${shader}.spv)
endforeach()

add_library(scene_window STATIC window.c)
target_link_libraries(scene_window PUBLIC scene_gpu xcb)

add_executable(scene main.c)
target_link_libraries(scene PRIVATE scene_window)
add_executable(crowd crowd.c)
target_link_libraries(crowd PRIVATE scene_window)
