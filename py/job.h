#pragma once

// Long work, during which Python runs on and can be interrupted.

#include <pybind11/pybind11.h>

#include <atomic>
#include <functional>
#include <optional>
#include <utility>

#include "hookline/db/import.h"

namespace hookline::python {

class Job {
 public:
  // Does `work` on another thread, without the GIL. Meanwhile it runs signal handlers, and calls
  // `on_progress` with the share done, or None, ten times a second. If either raises, the work is
  // cancelled, and has ended by the time that the exception arrives.
  template <typename Work>
  static auto Run(pybind11::handle on_progress, Work work) {
    std::optional<std::invoke_result_t<Work, Job&>> result;
    Await(on_progress, [&](Job& job) { result.emplace(work(job)); });
    return std::move(result).value();
  }
  static void Await(pybind11::handle on_progress, const std::function<void(Job&)>& work);

  [[nodiscard]] bool is_cancelled() const { return is_cancelled_; }
  void ThrowIfCancelled() const;
  // Also throws if it is cancelled.
  void Report(double share_done);
  [[nodiscard]] db::Progress progress() {
    return [this](double share_done) { Report(share_done); };
  }

 private:
  std::atomic<bool> is_cancelled_ = false;
  std::atomic<double> share_done_ = -1;
};

}  // namespace hookline::python
