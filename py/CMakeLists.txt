find_package(pybind11 CONFIG REQUIRED)

pybind11_add_module(hookline_python NO_EXTRAS conversions.cpp module.cpp)
target_link_libraries(hookline_python PRIVATE hookline_db hookline_selector)
set_target_properties(hookline_python PROPERTIES OUTPUT_NAME _core)

if(SKBUILD)
  install(TARGETS hookline_python LIBRARY DESTINATION hookline)
else()
  # Outside a wheel, the target only tells editors and clang-tidy how these files are compiled.
  set_target_properties(hookline_python PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
