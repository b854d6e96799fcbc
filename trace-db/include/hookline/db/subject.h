#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace hookline::db {

// Which of a thread's time counts.
enum class Clock : uint8_t {
  kWall,
  kQuiet,  // All but its waits for a core, as on a machine with nothing else to do.
  kCpu,    // Only while it runs.
};

std::string NameOf(Clock clock);
// Errors name `option`.
Clock ParseClock(std::string_view text, std::string_view option);

// What is timed, over and over. The default is the capture's frames.
struct Subject {
  std::string frame_set;  // The frames of this name, which the program may have marked.
  std::string function;   // Or the calls that this selector matches, recursive ones once.

  // The warm-up, which is left out of each process: so many, and so long from the first.
  int64_t skipped_count = 0;
  int64_t skipped_ns = 0;

  Clock clock = Clock::kWall;

  // Such as `frames`, `frames 'request'` or `calls of 'update' by the cpu clock`.
  [[nodiscard]] std::string Describe() const;
  bool operator==(const Subject&) const = default;
};

}  // namespace hookline::db
