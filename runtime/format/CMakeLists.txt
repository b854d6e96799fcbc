hookline_library(format
  SOURCES compression.cpp heap_stream.cpp long_matches.cpp trace_reader.cpp trace_writer.cpp
    zone_stream.cpp
  PUBLIC hookline_support
  PRIVATE PkgConfig::zstd PkgConfig::xxhash)
