add_subdirectory(support)
add_subdirectory(selector)
add_subdirectory(format)
