target_sources(hookline_db PRIVATE
  catalog.cpp chrome_import.cpp converter.cpp event_reader.cpp json_input.cpp nester.cpp
  note_sorter.cpp track_writer.cpp zone_sorter.cpp)
target_link_libraries(hookline_db PRIVATE ZLIB::ZLIB nlohmann_json::nlohmann_json)
