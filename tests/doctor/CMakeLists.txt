# These are end-to-end tests, and share that folder's fixture.
target_sources(end_to_end_test PRIVATE binary_test.cpp machine_test.cpp)
target_include_directories(end_to_end_test PRIVATE ../end-to-end)
target_link_libraries(end_to_end_test PRIVATE nlohmann_json::nlohmann_json)
