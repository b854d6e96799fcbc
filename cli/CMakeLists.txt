add_library(hookline_cli_text STATIC terminal.cpp text_table.cpp)
target_include_directories(hookline_cli_text PUBLIC .)
target_link_libraries(hookline_cli_text PUBLIC hookline_support)

add_executable(hookline
  check_command.cpp
  check_output.cpp
  ctl_command.cpp
  diff_command.cpp
  doctor_command.cpp
  export_command.cpp
  extension_command.cpp
  flags_command.cpp
  hot_command.cpp
  gpu_options.cpp
  import_command.cpp
  importing.cpp
  profile_command.cpp
  progress_bar.cpp
  query_command.cpp
  record_command.cpp
  recording.cpp
  report_command.cpp
  report_data.cpp
  report_text.cpp
  row_output.cpp
  scope_options.cpp
  status_stream.cpp
  subject_options.cpp
  view_command.cpp
  why_command.cpp
  main.cpp)
target_compile_definitions(hookline PRIVATE HOOKLINE_VERSION="${PROJECT_VERSION}")
target_link_libraries(hookline PRIVATE
  hookline_cli_text
  hookline_db
  hookline_doctor
  hookline_recorder
  hookline_selector
  hookline_toolchain
  hookline_viewer
  CLI11::CLI11)
set_target_properties(hookline PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS hookline RUNTIME DESTINATION bin)
