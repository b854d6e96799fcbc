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

static int64_t now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

int main(void) {
  const int pairs = 5000000;
  const int64_t start_ns = now_ns();
  for (int pair = 0; pair < pairs; ++pair) {
    read_counter();
    read_counter();
  }
  printf("%f\n", (double)(now_ns() - start_ns) / pairs);
}
