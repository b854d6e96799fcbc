// LoadTexture: slower calls
#include <sys/timerfd.h>
#include <unistd.h>

#include <cstdint>

#include "game.h"

HOOKLINE_ALWAYS void LoadTexture(int frame) {
  const int slow_disk = timerfd_create(CLOCK_MONOTONIC, 0);
  const itimerspec delay = {.it_value = {.tv_nsec = IsSpike(frame) ? 8'000'000 : 1}};
  timerfd_settime(slow_disk, 0, &delay, nullptr);
  for (uint64_t data = 0; read(slow_disk, &data, sizeof data) < 0;) {
  }
  close(slow_disk);
}
void Update(int frame) { LoadTexture(frame); }

int main() { RunFrames(); }
