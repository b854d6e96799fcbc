// Decompress: slower calls
#include "game.h"

HOOKLINE_ALWAYS void Decompress(int frame) { Spin(IsSpike(frame) ? 8000 : 50); }
Workers* workers;
void Update(int frame) {
  workers->Dispatch(frame);
  workers->WaitForJobs();
}

int main() {
  Workers pool(1, Decompress);
  workers = &pool;
  RunFrames();
}
