// Something for every kind of track. Frame 42 of each hundred is slow. Usage: showcase [FRAMES]
#include <hookline.h>

#include <chrono>
#include <cstdlib>
#include <mutex>
#include <thread>

using std::chrono::microseconds;

HOOKLINE_NEVER static void Spin(int us) {
  const auto end = std::chrono::steady_clock::now() + microseconds(us);
  while (std::chrono::steady_clock::now() < end) {
  }
}

static hookline::Lockable<std::mutex> assets("assets");

HOOKLINE_GROUP("physics") static void Collide() { Spin(20); }
HOOKLINE_GROUP("physics") static void Simulate() {
  for (int i = 0; i < 10; ++i) Collide();
  Spin(50);
}

HOOKLINE_ALWAYS static void RebuildIndex() { std::this_thread::sleep_for(microseconds(150'000)); }

HOOKLINE_ALWAYS static void Draw() {
  HOOKLINE_ZONE("<img src=x onerror=alert(1)>");
  const std::scoped_lock lock(assets);
  Spin(100);
}

HOOKLINE_ALWAYS static void Load(int frame) {
  HOOKLINE_THREAD_NAME("loader");
  HOOKLINE_FLOW("asset", frame);
  const std::scoped_lock lock(assets);
  Spin(400);
  HOOKLINE_SPAN_END("loading", frame);
}

HOOKLINE_ALWAYS static void Tick(int frame) {
  HOOKLINE_COUNTER("bodies", 100 + (frame % 37));
  Simulate();
  if (frame % 100 == 41) {
    HOOKLINE_MESSAGE("</script><b>index is stale</b>");
    RebuildIndex();
  }
  Draw();
}

HOOKLINE_NEVER int main(int argc, char** argv) {
  const int frames = argc > 1 ? std::atoi(argv[1]) : 100;
  std::jthread loader;
  for (int frame = 0; frame < frames; ++frame) {
    if (frame == 20) {
      HOOKLINE_SPAN_BEGIN("loading", frame);
      HOOKLINE_FLOW("asset", frame);
      loader = std::jthread(Load, frame);
    }
    Tick(frame);
    std::this_thread::sleep_for(microseconds(500));
  }
}
