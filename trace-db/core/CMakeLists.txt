# Columns in, rows out: no I/O, threads or exceptions, so that it also compiles to WebAssembly.
hookline_library(core SOURCES
  call_tree.cpp causes.cpp chunk.cpp comparison.cpp durations.cpp function_peaks.cpp
  regression.cpp span_encoding.cpp spans.cpp spikes.cpp tree_views.cpp window.cpp)
target_include_directories(hookline_core PRIVATE ${PROJECT_SOURCE_DIR}/runtime/format/include)
target_compile_options(hookline_core PRIVATE -fno-exceptions)
