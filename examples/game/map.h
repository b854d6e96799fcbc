#pragma once

#include <cstdint>
#include <random>
#include <vector>

inline constexpr int kMapSize = 1024;
inline constexpr int kTileCount = kMapSize * kMapSize;

struct Vec2 {
  float x = 0;
  float y = 0;
};

inline int tile_at(Vec2 position) {
  return static_cast<int>(position.y) * kMapSize + static_cast<int>(position.x);
}

inline Vec2 centre_of(int tile) {
  const int row = tile / kMapSize;
  return {static_cast<float>(tile % kMapSize) + 0.5F, static_cast<float>(row) + 0.5F};
}

// Rough ground, ringed and strewn with rocks.
struct Map {
  static constexpr uint8_t kRock = 0;

  std::vector<uint8_t> cost;   // Of crossing each tile, or `kRock`.
  std::vector<int> next_tile;  // Each tile's neighbour on the cheapest route to the flag.
  int flag_tile = 0;
};

Map generate_map(std::minstd_rand& random);
int random_open_tile(const Map& map, std::minstd_rand& random);
// Finds the cheapest route from every tile to `map.flag_tile`.
void rebuild_routes(Map& map);
