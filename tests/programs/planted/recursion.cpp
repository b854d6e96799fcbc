// Search: more calls
#include "game.h"

HOOKLINE_ALWAYS void Search(int depth) {
  Spin(4);
  for (int move = 0; depth > 0 && move < 2; ++move) Search(depth - 1);
}
void Update(int frame) { Search(IsSpike(frame) ? 10 : 3); }

int main() { RunFrames(); }
