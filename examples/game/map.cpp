#include "map.h"

#include <array>
#include <climits>

constexpr int kMaxCost = 15;
constexpr int kBorder = 4;  // Of rock, so that nothing near a unit lies off the map.

Map generate_map(std::minstd_rand& random) {
  Map map{std::vector<uint8_t>(kTileCount, Map::kRock), std::vector<int>(kTileCount)};
  for (int y = kBorder; y < kMapSize - kBorder; ++y) {
    for (int x = kBorder; x < kMapSize - kBorder; ++x)
      map.cost[y * kMapSize + x] = random() % (kMaxCost + 1);
  }
  map.flag_tile = random_open_tile(map, random);
  return map;
}

int random_open_tile(const Map& map, std::minstd_rand& random) {
  while (true) {
    const int tile = static_cast<int>(random() % kTileCount);
    if (map.cost[tile] != Map::kRock) return tile;
  }
}

// Dijkstra's algorithm. Costs are small integers, so a ring of lists serves as the priority queue.
void rebuild_routes(Map& map) {
  constexpr std::array kNeighbours{-kMapSize, -1, 1, kMapSize};
  std::vector<int> distance(kTileCount, INT_MAX);
  std::array<std::vector<int>, kMaxCost + 1> frontier;
  distance[map.flag_tile] = 0;
  frontier[0].push_back(map.flag_tile);

  for (int reached = 0, waiting = 1; waiting > 0; ++reached) {
    std::vector<int>& nearest = frontier[reached % frontier.size()];
    for (const int tile : nearest) {
      for (const int offset : kNeighbours) {
        const int neighbour = tile + offset;
        const int total = reached + map.cost[neighbour];
        if (map.cost[neighbour] == Map::kRock || total >= distance[neighbour]) continue;
        distance[neighbour] = total;
        map.next_tile[neighbour] = tile;
        frontier[total % frontier.size()].push_back(neighbour);
        ++waiting;
      }
    }
    waiting -= static_cast<int>(nearest.size());
    nearest.clear();
  }
}
