#include "progress_bar.h"

#include <unistd.h>

#include <cstdio>
#include <utility>

#include "hookline/support/error.h"

namespace hookline::cli {
namespace {

constexpr std::chrono::milliseconds kFirstDrawDelay(300);
constexpr std::chrono::milliseconds kDrawInterval(80);
constexpr int kBarWidth = 30;

volatile std::sig_atomic_t caught_signal = 0;

}  // namespace

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      next_draw_(std::chrono::steady_clock::now() + kFirstDrawDelay) {
  struct sigaction action{};
  action.sa_handler = [](int number) { caught_signal = number; };
  action.sa_flags = SA_RESTART | SA_RESETHAND;  // A second Ctrl-C does not wait.
  for (size_t i = 0; i < kSignals.size(); ++i) {
    sigaction(kSignals[i], nullptr, &old_actions_[i]);
    if (old_actions_[i].sa_handler != SIG_IGN) sigaction(kSignals[i], &action, nullptr);
  }
}

ProgressBar::~ProgressBar() {
  if (drawn_) std::fputs("\r\x1b[K", stderr);
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &old_actions_[i], nullptr);
  if (caught_signal != 0) std::raise(caught_signal);
}

void ProgressBar::Update(double share_done) {
  if (caught_signal != 0) Fail("interrupted");
  if (!on_terminal_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_draw_) return;
  next_draw_ = now + kDrawInterval;
  drawn_ = true;
  std::string bar;
  for (int i = 0; i < kBarWidth; ++i) bar += i < share_done * kBarWidth ? "█" : "░";
  std::fputs(fmt::format("\r{} {} {:3.0f}%", label_, bar, share_done * 100).c_str(), stderr);
}

}  // namespace hookline::cli
