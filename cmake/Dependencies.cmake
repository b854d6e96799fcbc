# Everything that the build needs from the system, a line each. Missing.cmake has the commands.
find_package(Threads REQUIRED)
hookline_need_package(PkgConfig pkg-config)

hookline_need_package(CLI11 libcli11-dev)
hookline_need_package(fmt libfmt-dev)
hookline_need_package(nlohmann_json nlohmann-json3-dev)
hookline_need_package(SQLite3 libsqlite3-dev)
hookline_need_package(tomlplusplus libtomlplusplus-dev)
hookline_need_package(ZLIB zlib1g-dev)
hookline_need_module(capstone capstone libcapstone-dev)
hookline_need_module(httplib cpp-httplib libcpp-httplib-dev)
hookline_need_module(libbpf libbpf libbpf-dev)
hookline_need_module(libdw libdw libdw-dev)
hookline_need_module(libelf libelf libelf-dev)
hookline_need_module(xxhash libxxhash libxxhash-dev)
hookline_need_module(zstd libzstd libzstd-dev)
hookline_need_header(ROBIN_MAP_INCLUDE_DIR tsl/robin_map.h robin-map-dev)
hookline_need_header(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp libprotozero-dev)
hookline_need_header(UTFCPP_INCLUDE_DIR utf8cpp/utf8.h libutfcpp-dev)

# The Vulkan layer is generated from the registry that comes with the headers.
hookline_need_header(VULKAN_INCLUDE_DIR vulkan/vk_layer.h libvulkan-dev)
hookline_need_program(PYTHON3 python3 python3)
find_file(VULKAN_REGISTRY vk.xml HINTS ${VULKAN_INCLUDE_DIR}/../share/vulkan/registry)
if(NOT VULKAN_REGISTRY)
  hookline_missing(vk.xml libvulkan-dev)
endif()

if(HOOKLINE_BUILD_VIEWER)
  hookline_need_program(NPM npm npm)
  # SQLite's amalgamation is made with these two.
  hookline_need_program(MAKE make make)
  hookline_need_program(TCLSH tclsh tcl)
  hookline_need_program(XZ xz xz-utils) # For the source packages.
  include(cmake/FindWasmClang.cmake)
endif()

if(HOOKLINE_BUILD_PYTHON)
  find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
  if(NOT Python_FOUND)
    hookline_missing("the headers of Python 3.11 or later" python3-dev)
  endif()
endif()

hookline_stop_if_missing()
