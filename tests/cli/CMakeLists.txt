hookline_test(cli
  SOURCES commands_test.cpp text_test.cpp
  LIBRARIES hookline_cli_text hookline_selector hookline_trace_testing nlohmann_json::nlohmann_json)
target_compile_definitions(cli_test PRIVATE HOOKLINE_EXECUTABLE="$<TARGET_FILE:hookline>")
add_dependencies(cli_test hookline)
