// Many threads and short frames, of which one is slow, after a recursion 10,000 deep.
// Usage: crowd THREADS FRAMES
#include <hookline.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

HOOKLINE_ALWAYS static void Descend(int depth) {
  if (depth > 1) Descend(depth - 1);
  __asm__ volatile("");
}

HOOKLINE_ALWAYS static void Request(bool is_slow) {
  if (is_slow) usleep(400'000);
  Descend(3);
  __asm__ volatile("");
}

HOOKLINE_NEVER int main(int /*argc*/, char** argv) {
  const int thread_count = std::atoi(argv[1]);
  const int frames_each = std::atoi(argv[2]) / thread_count;
  Descend(10'000);
  for (int i = 0; i < thread_count; ++i) {
    std::thread([=] {
      for (int frame = 0; frame < frames_each; ++frame)
        Request(i == thread_count - 9 && frame == 7);
    }).join();
  }
}
