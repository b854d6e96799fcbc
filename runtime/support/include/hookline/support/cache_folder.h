#pragma once

#include <cstdlib>
#include <filesystem>
#include <optional>

namespace hookline {

// Hookline's folder in the user's cache, by the XDG rule. It may not exist yet.
inline std::optional<std::filesystem::path> CacheFolder() {
  const char* cache = secure_getenv("XDG_CACHE_HOME");
  if (cache != nullptr && *cache == '/') return std::filesystem::path(cache) / "hookline";
  const char* home = secure_getenv("HOME");
  if (home != nullptr && *home == '/') return std::filesystem::path(home) / ".cache/hookline";
  return std::nullopt;
}

}  // namespace hookline
