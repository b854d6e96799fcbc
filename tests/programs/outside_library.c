// Stands for a library that was built elsewhere.
#include <time.h>

static volatile unsigned sum;

static inline __attribute__((always_inline)) void Mix(void) {
  for (unsigned i = 0; i < 20000; ++i) sum = (sum * 31) + i;  // The inner loop.
}

static long long RunningUs(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (now.tv_sec * 1000000LL) + (now.tv_nsec / 1000);
}

void Crunch(int microseconds) {
  for (const long long end = RunningUs() + microseconds; RunningUs() < end;) Mix();
}
