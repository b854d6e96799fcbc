// Enqueue: lock wait
#include <semaphore>

#include "game.h"

hookline::Lockable<std::mutex> queue{"queue"};
std::binary_semaphore wanted{0};
std::binary_semaphore taken{0};

HOOKLINE_ALWAYS void Compact() {
  const std::scoped_lock lock(queue);
  taken.release();
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
}
HOOKLINE_ALWAYS void Enqueue() { const std::scoped_lock lock(queue); }
void Update(int frame) {
  if (IsSpike(frame)) {
    wanted.release();
    taken.acquire();
  }
  Enqueue();
}

int main() {
  const std::jthread janitor([] {
    for (int i = 0; i < 6; ++i) {
      wanted.acquire();
      Compact();
    }
  });
  RunFrames();
}
