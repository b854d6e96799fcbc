#pragma once

#include <cstdint>
#include <ctime>

#include "api_tables.h"

namespace hookline::vulkan {

inline int64_t NowNs() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (now.tv_sec * int64_t{1'000'000'000}) + now.tv_nsec;
}

// One call by the program, on its way to the driver.
class Call {
 public:
  Call(Command command, const void* arguments, const Functions& next)
      : info_(kCommands[static_cast<size_t>(command)]),
        arguments_(arguments),
        next_(Load<PFN_vkVoidFunction>(&next, static_cast<size_t>(command) * sizeof next_)) {}

  void Forward() { ForwardWith(arguments_); }
  void ForwardWith(const void* arguments) {
    if (is_timed_) start_ns_ = NowNs();
    result_ = info_.invoke(next_, arguments);
    if (is_timed_) duration_ns_ = NowNs() - start_ns_;
  }
  void StartTiming() { is_timed_ = true; }

  template <typename Arguments>
  [[nodiscard]] const Arguments& As() const {
    return *static_cast<const Arguments*>(arguments_);
  }
  // The dispatchable object, which is always the first argument.
  [[nodiscard]] void* subject() const { return Load<void*>(arguments_); }
  [[nodiscard]] const void* arguments() const { return arguments_; }
  [[nodiscard]] const CommandInfo& info() const { return info_; }
  [[nodiscard]] Command command() const { return info_.canonical; }
  [[nodiscard]] uint64_t result() const { return result_; }
  [[nodiscard]] VkResult status() const {
    const bool has_status = kTypes[info_.result_type].kind == Kind::kEnum;
    return has_status ? static_cast<VkResult>(result_) : VK_SUCCESS;
  }
  // Of the driver's part alone.
  [[nodiscard]] int64_t start_ns() const { return start_ns_; }
  [[nodiscard]] int64_t duration_ns() const { return duration_ns_; }

 private:
  const CommandInfo& info_;
  const void* arguments_;
  PFN_vkVoidFunction next_;
  uint64_t result_ = 0;
  bool is_timed_ = false;
  int64_t start_ns_ = 0;
  int64_t duration_ns_ = 0;
};

}  // namespace hookline::vulkan
