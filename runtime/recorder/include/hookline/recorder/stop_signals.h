#pragma once

#include <csignal>
#include <cstdint>
#include <optional>

namespace hookline::recorder {

// Holds back the signals that would end this process, so that the trace can be finished first.
class StopSignals {
 public:
  StopSignals() {
    sigemptyset(&stops_);
    for (const int number : {SIGINT, SIGTERM, SIGQUIT}) sigaddset(&stops_, number);
    struct sigaction hangup{};
    sigaction(SIGHUP, nullptr, &hangup);
    if (hangup.sa_handler != SIG_IGN) sigaddset(&stops_, SIGHUP);  // Not under `nohup`.
    // With these two blocked, a closed pipe or a file size limit makes a write fail instead.
    blocked_ = stops_;
    for (const int number : {SIGPIPE, SIGXFSZ}) sigaddset(&blocked_, number);
    pthread_sigmask(SIG_BLOCK, &blocked_, &original_mask_);
  }
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals() {
    const timespec no_wait{};
    while (sigtimedwait(&blocked_, nullptr, &no_wait) > 0) {
    }
    pthread_sigmask(SIG_SETMASK, &original_mask_, nullptr);
  }

  [[nodiscard]] std::optional<siginfo_t> Take(int64_t wait_ns = 0) const {
    siginfo_t signal{};
    const timespec wait{.tv_sec = 0, .tv_nsec = wait_ns};
    if (sigtimedwait(&stops_, &signal, &wait) < 0) return std::nullopt;
    return signal;
  }

  [[nodiscard]] const sigset_t& original_mask() const { return original_mask_; }

 private:
  sigset_t stops_{};
  sigset_t blocked_{};
  sigset_t original_mask_{};
};

}  // namespace hookline::recorder
