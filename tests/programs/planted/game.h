// What the programs in this folder share. Each is a frame loop with one planted cause of slow
// frames, which its first line names, with what `hookline why` should call it.
#pragma once

#include <hookline.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

HOOKLINE_NEVER inline void Spin(int microseconds) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(microseconds);
  while (std::chrono::steady_clock::now() < end) {
  }
}

inline bool IsSpike(int frame) { return frame % 50 == 37; }

// Innocent work, which varies, and usually outweighs the culprit's.
HOOKLINE_ALWAYS inline void Animate(int frame) { Spin(100 + (frame * 37 % 100)); }
HOOKLINE_ALWAYS inline void Render(int frame) { Spin(200 + (frame * 91 % 150)); }

void Update(int frame);

HOOKLINE_ALWAYS inline void Tick(int frame) {
  Animate(frame);
  Update(frame);
  Render(frame);
}

inline void RunFrames() {
  for (int frame = 0; frame < 300; ++frame) Tick(frame);
}

// Threads that each run one job when told to, and otherwise wait in a recorded function.
class Workers {
 public:
  Workers(int count, void (*job)(int frame)) {
    for (int i = 0; i < count; ++i) {
      threads_.emplace_back([this, job] {
        for (int frame = -1; (frame = WaitForWork(frame)) != kStop; Finish()) job(frame);
      });
    }
  }
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers() { Dispatch(kStop); }

  HOOKLINE_ALWAYS void Dispatch(int frame) {
    const std::scoped_lock lock(mutex_);
    frame_ = frame;
    running_ = threads_.size();
    changed_.notify_all();
  }

  HOOKLINE_ALWAYS void WaitForJobs() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return running_ == 0; });
  }

 private:
  static constexpr int kStop = -2;

  HOOKLINE_ALWAYS int WaitForWork(int last_frame) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return frame_ != last_frame; });
    return frame_;
  }

  void Finish() {
    const std::scoped_lock lock(mutex_);
    --running_;
    changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  int frame_ = -1;
  size_t running_ = 0;
  std::vector<std::jthread> threads_;
};
