#pragma once

#include <cstdint>
#include <string>

namespace hookline::db {

// What is timed, over and over. The default is the capture's frames.
struct Subject {
  std::string frame_set;  // The frames of this name, which the program may have marked.
  std::string function;   // Or the calls that this selector matches, recursive ones once.

  // The warm-up, which is left out of each process: so many, and so long from the first.
  int64_t skipped_count = 0;
  int64_t skipped_ns = 0;

  // Such as `frames`, `frames 'request'` or `calls of 'update'`.
  [[nodiscard]] std::string Describe() const;
  bool operator==(const Subject&) const = default;
};

}  // namespace hookline::db
