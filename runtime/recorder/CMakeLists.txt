hookline_library(recorder
  SOURCES
    account.cpp attachment.cpp budget.cpp catalog.cpp control.cpp descendants.cpp enable_table.cpp
    event_pool.cpp executable.cpp gpu_environment.cpp gpu_receiver.cpp
    find_program.cpp flight_plan.cpp flight_ring.cpp note_handler.cpp thread_ids.cpp timeline.cpp
    launched_program.cpp lobby.cpp module_file.cpp preset.cpp proc.cpp quick_pairing.cpp recorded_process.cpp
    recorder.cpp recorder_requests.cpp request.cpp roster.cpp rule_list.cpp run.cpp segment.cpp selection.cpp thread_reader.cpp
    tick_clock.cpp trace_output.cpp zone_pairer.cpp
  PUBLIC hookline_format hookline_selector hookline_stacks
  PRIVATE hookline_abi hookline_names PkgConfig::libelf Threads::Threads tomlplusplus::tomlplusplus)
add_subdirectory(kernel)
add_subdirectory(probes)
add_subdirectory(memory)
