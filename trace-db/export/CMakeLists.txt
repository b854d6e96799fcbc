target_sources(hookline_db PRIVATE
  callgrind.cpp csv.cpp export.cpp folded.cpp image.cpp output.cpp perfetto.cpp perfetto_events.cpp
  pprof.cpp source.cpp)
target_include_directories(hookline_db SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(hookline_db PRIVATE ZLIB::ZLIB)
