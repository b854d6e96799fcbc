add_executable(hookline
  main.cpp)
target_compile_definitions(hookline PRIVATE HOOKLINE_VERSION="${PROJECT_VERSION}")
target_link_libraries(hookline PRIVATE hookline_support CLI11::CLI11)
set_target_properties(hookline PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS hookline RUNTIME DESTINATION bin)
