// Prints the nanoseconds that two reads of the cycle counter take: the floor for timing a zone.
#include <stdint.h>
#include <stdio.h>
#include <time.h>

static inline void read_counter(void) {
#if defined(__x86_64__)
  __asm__ volatile("rdtsc" : : : "rax", "rdx");
#else
  uint64_t ticks;
  __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
#endif
}

// CPU time, since a busy machine must not loosen a target that rests on this figure.
static int64_t cpu_time_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

int main(void) {
  const int pairs = 5000000;
  const int64_t start_ns = cpu_time_ns();
  for (int pair = 0; pair < pairs; ++pair) {
    read_counter();
    read_counter();
  }
  printf("%f\n", (double)(cpu_time_ns() - start_ns) / pairs);
}
