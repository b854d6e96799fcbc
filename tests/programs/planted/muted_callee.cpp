// Particles: slower calls
#include "game.h"

// Far too busy for the budget, which mutes it. Its time must stay with its caller.
volatile unsigned state = 1;
HOOKLINE_ALWAYS void Step() { state = (state * 1664525) + 1013904223; }
HOOKLINE_ALWAYS void Particles(int frame) {
  for (int i = IsSpike(frame) ? 5'000'000 : 50'000; i > 0; --i) Step();
}
void Update(int frame) { Particles(frame); }

int main() { RunFrames(); }
