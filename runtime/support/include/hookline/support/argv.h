#pragma once

#include <string>
#include <vector>

namespace hookline {

// The null-terminated list that `posix_spawn` takes. It points into `strings`.
inline std::vector<char*> ToArgv(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& each : strings) pointers.push_back(const_cast<char*>(each.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace hookline
