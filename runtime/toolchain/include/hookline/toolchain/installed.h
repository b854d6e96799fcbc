#pragma once

// Where the running program's other files are. The build tree has the same layout.

#include <filesystem>

namespace hookline::toolchain {

inline std::filesystem::path OwnPrefix() {
  return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
}

inline std::filesystem::path HeapLibrary() { return OwnPrefix() / "lib/hookline_heap.so"; }
inline std::filesystem::path HttpModule() { return OwnPrefix() / "lib/hookline_http.so"; }
inline std::filesystem::path SqliteExtension() { return OwnPrefix() / "lib/hookline_sqlite.so"; }
inline std::filesystem::path ViewerPage() { return OwnPrefix() / "share/hookline/viewer.html"; }

}  // namespace hookline::toolchain
