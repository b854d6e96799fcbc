#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hookline/selector/selector.h"

namespace hookline::doctor {

// Why a function has hooks, or has none. Each is one constant object.
struct Reason {
  std::string_view name;
  bool instrumented;
  std::string_view meaning;
};

struct Function {
  std::string name;
  std::string symbol;
  std::string file;   // Empty if unknown.
  uint32_t line = 0;  // 0 if unknown.
  std::string groups;
  const Reason* reason = nullptr;
};

struct Binary {
  std::string path;
  std::vector<Function> functions;  // By name.
  bool shows_hookline = false;      // The flag or hookline.h had some part in building it.
  bool has_zones = false;
  // Why it has no zones, or why the list is incomplete; else empty.
  std::string problem;
};

// Throws `Error`, saying what the file is instead, unless it is a program or shared library.
Binary ExamineBinary(const std::filesystem::path& path);

// Throws `Error`, with near names, if none matches.
std::vector<Function> Select(const Binary& binary, const Selector& selector);

struct ReasonCount {
  const Reason* reason;
  size_t functions;
};

// The instrumented first, and then the most common.
std::vector<ReasonCount> CountByReason(std::span<const Function> functions);

}  // namespace hookline::doctor
