// Allocate: slower calls
#include "game.h"

// Under no one caller does it grow as much as `Audio` does.
HOOKLINE_ALWAYS void Allocate(int frame) { Spin(IsSpike(frame) ? 2000 : 10); }
HOOKLINE_ALWAYS void Audio(int frame) { Spin(IsSpike(frame) ? 2500 : 10); }
template <int System>
HOOKLINE_ALWAYS void Run(int frame) {
  Allocate(frame);
  Spin(System);
}
void Update(int frame) {
  Run<1>(frame);
  Run<2>(frame);
  Run<3>(frame);
  Run<4>(frame);
  Run<5>(frame);
  Audio(frame);
}

int main() { RunFrames(); }
