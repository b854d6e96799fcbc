#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <thread>

#include "byte_range.h"
#include "hookline/recorder/attachment.h"

namespace hookline::viewer {

// Imports snapshots of a recording, on a thread of its own and only while someone polls, and keeps
// each for as long as it is used.
class LiveVersions {
 public:
  struct Status {
    int32_t version = 0;  // The latest; 0 before the first.
    bool has_ended = false;
    std::string message;
  };

  explicit LiveVersions(recorder::Attachment& attachment);
  ~LiveVersions();

  Status Poll();
  // Null if it is gone.
  SharedImage Use(int32_t version);

 private:
  using Clock = std::chrono::steady_clock;
  struct Version {
    SharedImage image;
    Clock::time_point used;
  };

  void Run();
  void Refresh();
  void DropUnused();

  recorder::Attachment& attachment_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<int32_t, Version> versions_;
  Status status_;
  Clock::time_point wanted_until_;
  bool must_stop_ = false;
  std::thread thread_;
};

}  // namespace hookline::viewer
