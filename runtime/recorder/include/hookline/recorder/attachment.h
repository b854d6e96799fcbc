#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "hookline/format/trace_writer.h"
#include "hookline/recorder/control.h"
#include "hookline/recorder/record.h"

namespace hookline::recorder {

// What a flight recorder held at one moment. Taking it is quick, and any thread may write it later.
struct Snapshot {
  // Of a program with thousands of functions, the trace names only those that play a part in it.
  std::function<void(format::TraceWriter&)> write;
  bool is_last = false;
};

// Exact texts, not selectors.
struct NamedFunctions {
  std::vector<std::string> names;
  std::vector<std::string> groups;
};

// A flight recorder of a running program, on a thread of its own. Unlike `RecordProcess`, it leaves
// signals alone. Any threads may use it at once, also after the program has ended.
class Attachment {
 public:
  // `options.flight` must be set; without an `output`, nothing is saved. Returns once the flags
  // are set. Throws `Error`, naming the cause, if the process cannot be recorded.
  Attachment(Options options, pid_t pid);
  ~Attachment();

  // Throws what ended the recording, if that was a failure.
  Snapshot TakeSnapshot();
  std::vector<ListedFunction> ListFunctions();
  // Returns how many functions that is, once their flags are set. A group's rule also applies to
  // libraries loaded later.
  size_t Switch(bool enable, const NamedFunctions& functions);

  // Switches the program's hooks off and saves the output. Throws as `TakeSnapshot` does.
  Totals Detach();

  [[nodiscard]] const std::string& program_name() const;

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace hookline::recorder
