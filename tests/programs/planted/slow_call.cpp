// FindPath: slower calls
#include "game.h"

HOOKLINE_ALWAYS void FindPath(int frame) { Spin(IsSpike(frame) ? 8000 : 50); }
HOOKLINE_ALWAYS void Think(int frame) { FindPath(frame); }
void Update(int frame) { Think(frame); }

int main() { RunFrames(); }
