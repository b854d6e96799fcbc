hookline_library(doctor
  SOURCES
    binary.cpp census.cpp compilers.cpp elf_file.cpp machine.cpp permissions.cpp probes.cpp
    reasons.cpp shared_memory.cpp skip_list.cpp
  PUBLIC hookline_selector
  PRIVATE hookline_abi hookline_names hookline_recorder hookline_toolchain PkgConfig::libbpf
    PkgConfig::libelf)
# It judges with the recorder's own code, so that the two cannot disagree.
target_include_directories(hookline_doctor PRIVATE ../recorder)
