// Skin: more calls
#include "game.h"

HOOKLINE_ALWAYS void Skin() { Spin(20); }
void SkinAll(int frame) {
  for (int mesh = IsSpike(frame) ? 400 : 3; mesh > 0; --mesh) Skin();
}
Workers* workers;
void Update(int frame) {
  workers->Dispatch(frame);
  workers->WaitForJobs();
}

int main() {
  Workers pool(2, SkinAll);
  workers = &pool;
  RunFrames();
}
