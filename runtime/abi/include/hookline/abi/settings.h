#pragma once

// A pass plugin gets no options from Clang, so `hookline flags` leaves them as files in the folder
// from which the plugin is loaded.

#include <string>

namespace hookline::abi {

inline constexpr const char* kFilterFile = "filter";
inline constexpr const char* kAllFunctionsFile = "all-functions";  // Present or absent.

// `hookline flags` and the plugin's loader say the same.
inline std::string WhyNoPlugin(unsigned clang_major) {
  const std::string major = std::to_string(clang_major);
  return "this Hookline has no plugin for Clang " + major + "; install llvm-" + major +
         "-dev and build Hookline again";
}

}  // namespace hookline::abi
