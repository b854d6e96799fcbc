// Autosave: new calls
#include "game.h"

HOOKLINE_ALWAYS void Serialize() { Spin(3000); }
HOOKLINE_ALWAYS void Compress() { Spin(2500); }
HOOKLINE_ALWAYS void Checksum() { Spin(2500); }
HOOKLINE_ALWAYS void Autosave() {
  Serialize();
  Compress();
  Checksum();
}
void Update(int frame) {
  if (IsSpike(frame)) Autosave();
}

int main() { RunFrames(); }
