// Plan: slower calls
#include "game.h"

// The workers' waits grow three times as much as the frame does, and are not to blame.
HOOKLINE_ALWAYS void Plan(int frame) { Spin(IsSpike(frame) ? 8000 : 50); }
HOOKLINE_ALWAYS void Job(int /*frame*/) { Spin(20); }
Workers* workers;
void Update(int frame) {
  Plan(frame);
  workers->Dispatch(frame);
  workers->WaitForJobs();
}

int main() {
  Workers pool(3, Job);
  workers = &pool;
  RunFrames();
}
