# The sources of each layer, lowest first. The SQLite extension and the viewer's engine compile the
# lower ones again.
function(hookline_db_sources layer)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  set(db_${layer}_sources ${sources} PARENT_SCOPE)
endfunction()

hookline_db_sources(core core/*.cpp)
hookline_db_sources(store *.cpp zone/*.cpp)
hookline_db_sources(analysis analysis/*.cpp timeline/*.cpp)
hookline_db_sources(import import/*.cpp gpu/*.cpp)
hookline_db_sources(open open/*.cpp chrome/*.cpp)
hookline_db_sources(export export/*.cpp excerpt/*.cpp)
hookline_db_sources(check check/*.cpp)
hookline_db_sources(results results/*.cpp)
