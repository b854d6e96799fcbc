#pragma once

// Gets the results of queries without holding up the GPU, and makes the queries ready for reuse.

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "fences.h"
#include "recording.h"

namespace hookline::vulkan {

class Device;
class OwnCommands;

// The results of one run of a recording.
struct Reading {
  // Null if there is none, or none yet.
  [[nodiscard]] const uint64_t* ResultOf(const Query& query) const;

  std::shared_ptr<const Recording> recording;
  std::shared_ptr<Completion> run;
  bool is_worth_a_wait = false;  // On the GPU, if its queries are needed again before it has ended.
  bool was_reset_on_host = false;
  // If the GPU copies them: the later call that does so, and a page for each block.
  std::shared_ptr<Completion> copy;
  std::vector<Pool<Page>::Loan> pages;
  std::vector<std::vector<uint64_t>> words;  // By block. Fixed once it `is_read`.
  std::atomic<bool> is_read = false;
};

// A submitting call, as what takes copies to the GPU.
struct Carrier {
  std::shared_ptr<Completion> completion = std::make_shared<Completion>();
  std::vector<std::shared_ptr<Reading>> copied;  // Their queries and pages must outlast it.
};

class QueryReader {
 public:
  enum class State : uint8_t { kRead, kAwaitsCopy, kMissing };

  explicit QueryReader(Device& device) : device_(device) {}

  // Before `next` runs, and after `commands`: saves its recording's last results, and resets.
  void Renew(const std::shared_ptr<Reading>& next, OwnCommands& commands, Carrier& carrier);
  // These two are for a run that has ended. The first is for a device that the CPU cannot read.
  void CopyEnded(const std::shared_ptr<Reading>& reading, OwnCommands& commands, Carrier& carrier);
  State Fetch(Reading& reading);

 private:
  // True if the queue has no more use for its queries.
  bool Save(const std::shared_ptr<Reading>& reading, OwnCommands& commands, Carrier& carrier);
  bool ReadOnHost(Reading& reading);
  void Copy(const std::shared_ptr<Reading>& reading, bool waits, OwnCommands& commands,
            Carrier& carrier);

  Device& device_;
  std::once_flag first_results_;
  std::mutex mutex_;  // So that no queries are reset while they are read.
};

}  // namespace hookline::vulkan
