// GrowPool: slower calls
#include <sys/mman.h>

#include "game.h"

HOOKLINE_ALWAYS void GrowPool(int frame) {
  const size_t bytes = IsSpike(frame) ? 32 << 20 : 4096;
  void* pool = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(pool, bytes, MADV_NOHUGEPAGE);
  for (size_t at = 0; at < bytes; at += 4096) static_cast<volatile char*>(pool)[at] = 1;
  munmap(pool, bytes);
}
void Update(int frame) { GrowPool(frame); }

int main() { RunFrames(); }
