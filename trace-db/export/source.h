#pragma once

// What the formats read from a capture.

#include <functional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "hookline/db/scope.h"
#include "sqlite.h"

namespace hookline::db::exports {

// Stands in a stack for the levels that `ForEachStack` leaves out.
inline constexpr uint32_t kDeeperCalls = UINT32_MAX;

struct FunctionText {
  std::string name;
  std::string symbol;
  std::string file;
  std::string module;
  int64_t line = 0;
};

// Reads functions as they are asked for, with each text in the form that `spell` gives it.
class Functions {
 public:
  using Spelling = std::string (*)(std::string_view);

  Functions(const Database& database, Spelling spell);

  // Also takes `core::kOtherPaths` and `kDeeperCalls`.
  const FunctionText& operator[](uint32_t id);

 private:
  Statement select_;
  Spelling spell_;
  std::unordered_map<uint32_t, FunctionText> known_;
};

// Visits once each zone that has time in the windows, thread by thread and in order of entry.
void ForEachZone(const Database& database, const std::vector<core::Window>& windows,
                 const std::function<void(const core::ZoneColumns&, size_t row)>& visit);

// Visits each node with the function ids of its stack, outermost first, and how many of those are
// as in the last visit. The deepest stacks lose their middle, since writing them whole would take
// the square of their depth.
void ForEachStack(const core::CallTree& tree,
                  const std::function<void(std::span<const uint32_t>, size_t kept,
                                           const core::CallNode&)>& visit);

}  // namespace hookline::db::exports
