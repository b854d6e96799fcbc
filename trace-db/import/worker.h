#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>
#include <utility>

namespace hookline::db {

// Runs jobs in order on one thread of its own. Jobs that are waiting at the end are dropped.
template <typename Result>
class Worker {
 public:
  std::future<Result> Submit(auto job) {
    const std::scoped_lock lock(mutex_);
    wake_.notify_one();
    return jobs_.emplace_back(std::move(job)).get_future();
  }

 private:
  void Serve(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (wake_.wait(lock, stop, [this] { return !jobs_.empty(); }) && !stop.stop_requested()) {
      std::packaged_task<Result()> job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      job();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::deque<std::packaged_task<Result()>> jobs_;
  // Last, so that it starts after the other members and is joined before they go.
  std::jthread thread_{[this](const std::stop_token& stop) { Serve(stop); }};
};

}  // namespace hookline::db
