# Include last. Builds everything under the sanitizers but the code that runs in other programs: the
# hooks, and the modules that Clang or a test loads or reads.
set(HOOKLINE_SANITIZE "" CACHE STRING "Sanitizers, as -fsanitize takes them")
if(NOT HOOKLINE_SANITIZE)
  return()
endif()

# The plugin shares two libraries with the rest, and Clang has no sanitizer runtime to offer them.
add_library(hookline_unsanitized STATIC)
target_link_libraries(hookline_unsanitized PUBLIC hookline_abi fmt::fmt
  PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(hookline_unsanitized SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
foreach(shared support selector)
  get_target_property(sources hookline_${shared} SOURCES)
  list(TRANSFORM sources PREPEND runtime/${shared}/)
  target_sources(hookline_unsanitized PRIVATE ${sources})
  target_include_directories(hookline_unsanitized PUBLIC runtime/${shared}/include)
endforeach()

function(hookline_sanitize_directory directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  list(FILTER targets EXCLUDE REGEX "^hookline_(hooks_|unsanitized)")
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL MODULE_LIBRARY)
      get_target_property(libraries ${target} LINK_LIBRARIES)
      if(libraries)
        list(TRANSFORM libraries REPLACE "^hookline_(support|selector)$" hookline_unsanitized)
        set_target_properties(${target} PROPERTIES LINK_LIBRARIES "${libraries}")
      endif()
    elseif(type MATCHES "^(STATIC_LIBRARY|OBJECT_LIBRARY|EXECUTABLE)$")
      # AddressSanitizer knows no bounds within shared memory, but `std::array` does.
      target_compile_options(${target} PRIVATE -fsanitize=${HOOKLINE_SANITIZE}
        -fno-sanitize-recover=all -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS)
      target_link_options(${target} PRIVATE -fsanitize=${HOOKLINE_SANITIZE})
    endif()
  endforeach()
  get_directory_property(subdirectories DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    hookline_sanitize_directory(${subdirectory})
  endforeach()
endfunction()

hookline_sanitize_directory(${PROJECT_SOURCE_DIR})
