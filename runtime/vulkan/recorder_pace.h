#pragma once

#include <atomic>
#include <cstdint>

namespace hookline::vulkan {

// Tells whether the recorder has read what was sent, by counting its rounds.
class RecorderPace {
 public:
  void NoteSent();
  // True too if it has gone, since there is then nothing to wait for.
  [[nodiscard]] bool HasCaughtUp() const;

 private:
  std::atomic<uint32_t> heartbeat_at_send_ = 0;
};

}  // namespace hookline::vulkan
