find_package(pybind11 CONFIG REQUIRED)

pybind11_add_module(hookline_python NO_EXTRAS
  bind_analyses.cpp bind_control.cpp bind_queries.cpp bind_zones.cpp buffer.cpp columns.cpp
  conversions.cpp job.cpp module.cpp shared_database.cpp)
target_compile_definitions(hookline_python PRIVATE HOOKLINE_VERSION="${PROJECT_VERSION}")
target_link_libraries(hookline_python PRIVATE hookline_db hookline_recorder hookline_viewer)
target_link_options(hookline_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(hookline_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/extension)

# Everything else that is installed goes to the environment's prefix: see pyproject.toml.
if(SKBUILD)
  install(TARGETS hookline_python LIBRARY DESTINATION ${SKBUILD_PLATLIB_DIR}/hookline)
endif()
