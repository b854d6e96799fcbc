#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "hookline/support/file.h"

namespace hookline::recorder {

// One of perf_event_open(2)'s records, valid during the call that receives it.
struct PerfRecord {
  perf_event_header header;
  pid_t pid;
  pid_t tid;
  int64_t ts_ns;
  uint32_t cpu;
  size_t event;           // Which of those given to `PerfEvents`.
  std::string_view body;  // Of a sample, what follows the fields above.
};

// Takes a value off the front; 0 if there is none.
template <typename T = uint64_t>
T TakeField(std::string_view& bytes) {
  T value{};
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&value), sizeof value));
  return value;
}

// 0, or the error with which the kernel refuses this process the event.
int TryPerfEvent(perf_event_attr event);

// The same events on some threads and all that those start, read in order of time.
class PerfEvents {
 public:
  // The first event has the buffers. Each sample also gets the fields of `PerfRecord`.
  explicit PerfEvents(std::vector<perf_event_attr> events);
  ~PerfEvents();

  // Returns 0 or an `errno`.
  int Follow(pid_t tid, bool from_next_exec);
  void SetEnabled(size_t event, bool enabled) const;
  void Drain(int64_t until_ns, const std::function<void(const PerfRecord&)>& take);

  // The most that a sample may copy, so that a buffer holds at least 8 of them.
  static uint32_t StackBytes();

 private:
  class Ring;

  std::vector<perf_event_attr> events_;
  std::vector<std::vector<File>> descriptors_;  // By event.
  std::unordered_map<uint64_t, size_t> events_by_id_;
  std::vector<std::unique_ptr<Ring>> rings_;  // By core; null if it is offline.
};

}  // namespace hookline::recorder
