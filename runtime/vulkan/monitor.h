#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "results.h"

namespace hookline::vulkan {

// A thread that collects a device's results, so that the program's threads need not. It also
// notices a queue that has stopped, when they may all be waiting for it.
class Monitor {
 public:
  explicit Monitor(Device& device);

  // Gives what is pending a moment to finish. It may be called again.
  void Stop();
  // Once it has stopped, as in the handlers of `exit`, a thread that has waited does its work.
  void CatchUp();
  // From the thread that learnt of it, since the program may exit straight after.
  void ReportLoss();

 private:
  struct Watch {
    Results results;
    uint64_t progress = 0;
    int64_t progress_ns = 0;
    bool is_reported = false;
  };

  void Run();
  void Round();
  void Drain();
  // False if the device is lost. If it `is_last`, what has no results yet goes without.
  bool Collect(Queue& queue, bool is_last);
  bool IsReady(const Pending& ended, bool is_last);
  bool IsAnyRunning();
  // Null if the program has none there that is yet to end.
  std::shared_ptr<const Pending> OldestRunning(Queue& queue);
  void CheckForStall(Queue& queue);
  void ReportLossLocked();
  Watch& WatchOf(Queue& queue);

  Device& device_;
  std::mutex mutex_;
  std::condition_variable wake_;
  bool is_stopping_ = false;
  std::atomic<bool> has_stopped_ = false;
  bool is_lost_ = false;
  std::map<Queue*, Watch> watches_;
  std::thread thread_;
};

}  // namespace hookline::vulkan
