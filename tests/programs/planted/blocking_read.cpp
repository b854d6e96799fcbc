// LoadTexture: slower calls
#include <unistd.h>

#include <array>

#include "game.h"

HOOKLINE_ALWAYS void LoadTexture(int frame) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return;
  const std::jthread disk([&] {
    usleep(IsSpike(frame) ? 8000 : 0);
    close(ends[1]);
  });
  for (char byte = 0; read(ends[0], &byte, 1) > 0;) {
  }
  close(ends[0]);
}
void Update(int frame) { LoadTexture(frame); }

int main() { RunFrames(); }
