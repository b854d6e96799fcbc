file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(hookline_recorder PRIVATE ${sources})
add_dependencies(hookline_recorder hookline_heap)
