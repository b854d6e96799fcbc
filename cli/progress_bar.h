#pragma once

#include <array>
#include <chrono>
#include <csignal>
#include <string>

namespace hookline::cli {

// Draws on standard error, if that is a terminal and the work is long. While it lives, a signal
// that would end the program makes `Update` throw instead, so that the work can clean up; the
// destructor then delivers the signal.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void Update(double share_done);
  auto AsCallback() {
    return [this](double share_done) { Update(share_done); };
  }

 private:
  static constexpr std::array kSignals = {SIGINT, SIGTERM, SIGHUP};

  std::string label_;
  bool on_terminal_;
  bool drawn_ = false;
  std::chrono::steady_clock::time_point next_draw_;
  std::array<struct sigaction, kSignals.size()> old_actions_{};
};

}  // namespace hookline::cli
