target_sources(hookline_db PRIVATE
  excerpt.cpp extent.cpp function_copier.cpp heap_copier.cpp row_copier.cpp zone_copier.cpp)
