# One static library per folder: `hookline_NAME`, with its public headers under include/.
function(hookline_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(hookline_${name} STATIC ${arg_SOURCES})
  target_include_directories(hookline_${name} PUBLIC include)
  target_link_libraries(hookline_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()
