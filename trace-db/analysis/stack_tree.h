// Reads `stack` and `location`, and sums up any amounts by call path.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/functions.h"
#include "hookline/core/call_tree.h"
#include "hookline/core/id_map.h"
#include "sqlite.h"

namespace hookline::db {

// A row of `location`.
struct StackFrame {
  uint32_t function_id = 0;  // With `kStackFunction`.
  std::string name;
  std::string module;
  std::string file;
  int64_t line = 0;
  int64_t address = 0;
  bool is_inlined = false;

  // Of the distribution's libraries or headers, and not of the user's own code.
  [[nodiscard]] bool IsSystem() const;
  // Such as `load (map.cpp:12)` or `inflate (libz.so.1)`.
  [[nodiscard]] std::string Describe() const;
};

// Outermost first, with inlined functions, and never empty.
using StackFrames = std::vector<const StackFrame*>;

class StackReader {
 public:
  explicit StackReader(const Connection& connection);

  // 0 is the unknown stack. Hookline's own frames are left out, unless they are innermost.
  StackFrames FramesOf(int64_t stack_id);

 private:
  struct Node {
    int64_t parent_id = 0;
    const std::vector<StackFrame>* frames = nullptr;
  };

  const std::vector<StackFrame>& FramesAt(int64_t location_id);

  Statement select_stack_;
  Statement select_location_;
  core::IdMap<Node> nodes_;
  std::unordered_map<int64_t, std::vector<StackFrame>> locations_;  // Innermost first.
};

// The innermost frame of the user's own code, or else the innermost.
const StackFrame& CallSiteOf(const StackFrames& frames);

struct StackAmount {
  int64_t amount = 0;
  int64_t count = 0;

  // Unsigned, so that absurd amounts wrap.
  void Add(uint64_t more, uint64_t times) {
    amount = static_cast<int64_t>(amount + more);
    count = static_cast<int64_t>(count + times);
  }
};
using StackAmounts = std::unordered_map<int64_t, StackAmount>;  // By stack.

// The amounts are its durations. A node's `calls` is the count of the stacks that end there.
core::CallTree StackTreeOf(const Connection& connection, const StackAmounts& amounts);

}  // namespace hookline::db
