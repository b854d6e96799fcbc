// Upload: slower calls
#include "game.h"

// Another thread is at work throughout each long wait, as it is at all other times.
HOOKLINE_ALWAYS void Upload(int frame) {
  std::this_thread::sleep_for(std::chrono::microseconds(IsSpike(frame) ? 8000 : 1));
}
HOOKLINE_ALWAYS void Mix() { std::this_thread::sleep_for(std::chrono::microseconds(700)); }
void Update(int frame) { Upload(frame); }

int main() {
  const std::jthread audio([](const std::stop_token& stop) {
    while (!stop.stop_requested()) Mix();
  });
  RunFrames();
}
