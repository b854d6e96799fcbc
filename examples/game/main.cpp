// Capture the flag, without a window: a crowd crosses rough ground while a second thread draws
// the previous frame. Now and then a frame is many times too slow. Usage: game [FRAMES]

#include <pthread.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <thread>

#include "map.h"

constexpr int kUnitCount = 20000;
constexpr int kArrivalsToCapture = 4000;
constexpr float kArrivalDistance = 40;

struct Unit {
  Vec2 position;
  Vec2 velocity;
};

struct Game {
  std::minstd_rand random;
  Map map = generate_map(random);
  std::vector<Unit> units = std::vector<Unit>(kUnitCount);
  std::vector<uint16_t> crowding = std::vector<uint16_t>(kTileCount);
  int arrivals = 0;
  int captures = 0;

  std::vector<Unit> units_to_draw;
  std::vector<uint8_t> screen = std::vector<uint8_t>(kTileCount);
  pthread_barrier_t handover{};
};

static void respawn_arrivals(Game& game) {
  const Vec2 flag = centre_of(game.map.flag_tile);
  for (Unit& unit : game.units) {
    const float distance = std::abs(unit.position.x - flag.x) + std::abs(unit.position.y - flag.y);
    if (distance > kArrivalDistance) continue;
    unit = {centre_of(random_open_tile(game.map, game.random)), {}};
    ++game.arrivals;
  }
}

static void steer(Game& game) {
  for (Unit& unit : game.units) {
    const Vec2 goal = centre_of(game.map.next_tile[tile_at(unit.position)]);
    unit.velocity = {std::clamp(goal.x - unit.position.x, -1.0F, 1.0F),
                     std::clamp(goal.y - unit.position.y, -1.0F, 1.0F)};
  }
}

static void update(Game& game) {
  respawn_arrivals(game);
  if (game.arrivals >= kArrivalsToCapture) {
    game.arrivals = 0;
    ++game.captures;
    game.map.flag_tile = random_open_tile(game.map, game.random);
    rebuild_routes(game.map);  // The spike: the whole map, within one frame.
  }
  steer(game);
}

// Units drift away from crowded tiles and stop at rocks.
static void physics(Game& game) {
  constexpr int kSubsteps = 6;
  for (int step = 0; step < kSubsteps; ++step) {
    std::ranges::fill(game.crowding, 0);
    for (const Unit& unit : game.units) ++game.crowding[tile_at(unit.position)];
    for (Unit& unit : game.units) {
      const uint16_t* here = &game.crowding[tile_at(unit.position)];
      const float push_x = 0.1F * std::clamp(here[-1] - here[1], -4, 4);
      const float push_y = 0.1F * std::clamp(here[-kMapSize] - here[kMapSize], -4, 4);
      const Vec2 next{unit.position.x + (unit.velocity.x + push_x) / kSubsteps,
                      unit.position.y + (unit.velocity.y + push_y) / kSubsteps};
      if (game.map.cost[tile_at(next)] != Map::kRock) unit.position = next;
    }
  }
}

// Each unit leaves a fading trail.
static void render(Game& game) {
  for (uint8_t& pixel : game.screen) pixel -= pixel / 8;
  for (const Unit& unit : game.units_to_draw) {
    const int centre = tile_at(unit.position);
    for (int y = -3; y <= 3; ++y) {
      for (int x = -3; x <= 3; ++x) {
        uint8_t& pixel = game.screen[centre + y * kMapSize + x];
        pixel = std::min(255, pixel + 40 - 6 * (std::abs(x) + std::abs(y)));
      }
    }
  }
}

static void render_loop(Game& game, int frames) {
  pthread_setname_np(pthread_self(), "render");
  for (int frame = 0; frame < frames; ++frame) {
    pthread_barrier_wait(&game.handover);
    pthread_barrier_wait(&game.handover);
    render(game);
  }
}

static void tick(Game& game) {
  update(game);
  physics(game);
  // The render thread is idle between the two waits.
  pthread_barrier_wait(&game.handover);
  game.units_to_draw = game.units;
  pthread_barrier_wait(&game.handover);
}

int main(int argc, char** argv) {
  const int frames = argc > 1 ? std::atoi(argv[1]) : 3000;
  Game game;
  rebuild_routes(game.map);
  for (Unit& unit : game.units) unit.position = centre_of(random_open_tile(game.map, game.random));
  pthread_barrier_init(&game.handover, nullptr, 2);

  std::thread renderer(render_loop, std::ref(game), frames);
  for (int frame = 0; frame < frames; ++frame) tick(game);
  renderer.join();

  std::printf("%d frames, %d flags captured, last picture's checksum %u\n", frames, game.captures,
              std::accumulate(game.screen.begin(), game.screen.end(), 0U));
}
