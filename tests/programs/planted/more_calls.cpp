// Collide: more calls
#include "game.h"

HOOKLINE_ALWAYS void Solve() { Spin(15); }
HOOKLINE_ALWAYS void Collide() {
  Spin(5);
  Solve();
}
void Update(int frame) {
  for (int pair = IsSpike(frame) ? 400 : 5; pair > 0; --pair) Collide();
}

int main() { RunFrames(); }
