// Box2D's pyramid as a game: each Tick is a step, and one in HITCH_EVERY is four. The frames that
// decide the P99 can be made slower by a share of their own length.
// Usage: hitches HITCH_EVERY PERCENT_SLOWER
#include <box2d/box2d.h>
#include <hookline.h>

#include <chrono>
#include <cstdlib>

namespace {

using Clock = std::chrono::steady_clock;

HOOKLINE_ALWAYS void Regression(Clock::duration length) {
  for (const auto end = Clock::now() + length; Clock::now() < end;) {
  }
}

HOOKLINE_ALWAYS void Tick(b2World& world, int steps, int percent_slower) {
  const auto start = Clock::now();
  for (int step = 0; step < steps; ++step) world.Step(1 / 60.f, 8, 3);
  if (percent_slower != 0) Regression((Clock::now() - start) * percent_slower / 100);
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const int hitch_every = std::atoi(argv[1]);
  const int percent_slower = std::atoi(argv[2]);
  b2World world({0, -10});
  world.SetAllowSleeping(false);
  b2BodyDef body;
  b2PolygonShape shape;
  shape.SetAsBox(80, 0.25f);
  world.CreateBody(&body)->CreateFixture(&shape, 0);
  body.type = b2_dynamicBody;
  shape.SetAsBox(0.5f, 0.5f);
  for (int row = 0; row < 20; ++row) {
    for (int column = row; column < 20; ++column) {
      body.position = {(column * 1.125f) - (row * 0.5625f), 0.75f + row};
      world.CreateBody(&body)->CreateFixture(&shape, 5);
    }
  }
  for (int frame = 1; frame <= 2000; ++frame) {
    const bool is_hitch = hitch_every != 0 && frame % hitch_every == 0;
    Tick(world, is_hitch ? 4 : 1, is_hitch || hitch_every == 0 ? percent_slower : 0);
  }
}
