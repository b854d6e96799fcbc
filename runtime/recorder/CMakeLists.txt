pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)

hookline_library(recorder
  SOURCES
    catalog.cpp enable_table.cpp event_pool.cpp launched_program.cpp lobby.cpp module_file.cpp
    proc.cpp recorded_process.cpp recorder.cpp run.cpp segment.cpp selection.cpp thread_reader.cpp
    tick_clock.cpp trace_output.cpp zone_pairer.cpp
  PUBLIC hookline_format hookline_selector
  PRIVATE hookline_abi hookline_names PkgConfig::libelf)
