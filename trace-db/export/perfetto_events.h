#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "export/output.h"
#include "sqlite.h"

namespace hookline::db::exports {

// The list of events in Chrome's trace format.
class EventList {
 public:
  // Opens the list, and names the processes and threads.
  EventList(const Connection& connection, const std::vector<uint32_t>& thread_ids, Output& out);

  // `members` are the event's others, each with a comma before it.
  void Add(std::string_view phase, std::optional<int64_t> thread_id, int64_t ts_ns,
           const auto&... members) {
    Begin(phase, thread_id, ts_ns);
    out_.Write(members..., "}");
  }

  void Close() { out_.Write("\n]}\n"); }

 private:
  void Begin(std::string_view phase, std::optional<int64_t> thread_id, int64_t ts_ns);
  void Separate() { out_.Write(std::exchange(is_empty_, false) ? "\n" : ",\n"); }

  Output& out_;
  bool is_empty_ = true;
  std::unordered_map<int64_t, std::string> places_;  // Each thread's `pid` and `tid` members.
};

}  // namespace hookline::db::exports
