file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(hookline_recorder PRIVATE ${sources})

hookline_bpf_program(probe)
target_link_libraries(hookline_recorder PRIVATE hookline_probe_object PkgConfig::libdw ${CMAKE_DL_LIBS})
