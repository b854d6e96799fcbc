#include "zones.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace hookline::vulkan {
namespace {

// The tree is walked by recursion.
constexpr uint32_t kMostZoneDepth = 256;

// The zone itself, or one within it that lasts just as long.
const Zone* FindFilling(const Zone& zone, const auto& is_wanted) {
  if (is_wanted(zone.subject)) return &zone;
  if (zone.children.size() != 1) return nullptr;
  const Zone& child = zone.children.front();
  const bool fills = child.start_ticks == zone.start_ticks && child.end_ticks == zone.end_ticks;
  return fills ? FindFilling(child, is_wanted) : nullptr;
}

// Zones with the same times can change places. `inner` is what `FindFilling` found.
void MakeOutermost(Zone& zone, const Zone* inner) {
  if (&zone == inner) return;
  MakeOutermost(zone.children.front(), inner);
  std::swap(zone.subject, zone.children.front().subject);
}

bool Absorb(Zone& earlier, Zone& later) {
  const Zone* first =
      FindFilling(earlier, [](const Zone::Subject& each) { return each.ends_later; });
  if (first == nullptr) return false;
  const Zone* second = FindFilling(later, [first](const Zone::Subject& each) {
    return each.began_earlier && each.name == first->subject.name;
  });
  if (second == nullptr) return false;
  MakeOutermost(earlier, first);
  MakeOutermost(later, second);
  earlier.subject.ends_later = later.subject.ends_later;
  earlier.end_ticks = later.end_ticks;
  std::ranges::move(later.children, std::back_inserter(earlier.children));
  return true;
}

void JoinPieces(std::vector<Zone>& siblings) {
  std::vector<Zone> joined;
  for (Zone& zone : siblings) {
    if (joined.empty() || !Absorb(joined.back(), zone)) joined.push_back(std::move(zone));
  }
  for (Zone& zone : joined) JoinPieces(zone.children);
  siblings = std::move(joined);
}

}  // namespace

std::vector<Zone> ZonesOf(const std::vector<Played>& nodes) {
  std::vector<Zone> roots;
  std::vector<std::pair<uint32_t, Zone*>> open;  // With their depths among the nodes.
  for (const Played& node : nodes) {
    while (!open.empty() && open.back().first >= node.depth) open.pop_back();
    if (node.command != nullptr || !node.has_times() || node.depth >= kMostZoneDepth) continue;
    std::vector<Zone>& siblings = open.empty() ? roots : open.back().second->children;
    siblings.push_back(
        {{node.name, node.began_earlier, node.ends_later}, *node.start_ticks, *node.end_ticks});
    open.emplace_back(node.depth, &siblings.back());
  }
  JoinPieces(roots);
  return roots;
}

}  // namespace hookline::vulkan
