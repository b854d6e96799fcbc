#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>

#include "hookline/core/comparison.h"
#include "sqlite.h"

namespace hookline::db {

// What comparisons need to know of one capture's functions. Each fact is read once, and only if it
// is asked for: a program may have 100,000 functions, and a frame call all of them or a dozen.
class FunctionCatalog {
 public:
  enum class Presence : uint8_t { kAbsent, kAlwaysOn, kSometimesOff, kNotYetKnown };

  explicit FunctionCatalog(const Connection& connection);

  // Has at least those of the tree, and grows with later calls.
  std::shared_ptr<const core::FunctionKeys> KeysOf(const core::CallTree& tree);
  // Of all the functions that bear this name.
  Presence PresenceOf(std::string_view name);

 private:
  Statement select_key_;
  Statement select_named_;
  Statement select_off_;
  bool were_any_off_;
  std::shared_ptr<core::FunctionKeys> keys_ = std::make_shared<core::FunctionKeys>();
  std::deque<std::string> other_names_;
  tsl::robin_map<std::string_view, Presence> presences_;
};

}  // namespace hookline::db
