#pragma once

// How a flight recorder treats each kind of record. A kind without an entry here ages with the
// zones, and goes whole into a snapshot.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "hookline/format/trace_reader.h"
#include "hookline/format/zone_stream.h"

namespace hookline::recorder {

enum class Shelf : uint8_t {
  kRecent,
  kKernel,   // Recent too, with room of its own so that it displaces no zone.
  kLasting,  // What later records refer to.
};

// What a snapshot covers.
struct Excerpt {
  int64_t from_ns;
  const std::vector<bool>& is_kept;  // By function; empty for all.

  [[nodiscard]] bool Has(format::FunctionId id) const { return is_kept.empty() || is_kept[id]; }
};

template <Shelf kOn = Shelf::kRecent>
struct UsualRule {
  static constexpr Shelf kShelf = kOn;

  // How many zones take as long to import.
  static uint64_t ZonesIn(const auto& block) {
    constexpr uint64_t kZonesPerRow = 50;
    const auto* rows = format::ListOf(block);
    return rows != nullptr ? rows->size() * kZonesPerRow : 0;
  }
  // Cuts off what lies outside. False if the block is then to be left out.
  static bool Trim(auto& /*block*/, const Excerpt& /*excerpt*/) { return true; }
};

// Of items that cannot be divided.
template <Shelf kOn>
struct MomentsRule : UsualRule<kOn> {
  static bool Trim(auto& block, const Excerpt& excerpt) {
    std::erase_if(*format::ListOf(block),
                  [&](const auto& item) { return item.ts_ns < excerpt.from_ns; });
    return true;
  }
};

// Of items that may be cut in two.
template <Shelf kOn>
struct StretchesRule : UsualRule<kOn> {
  static bool Trim(auto& block, const Excerpt& excerpt) {
    for (auto& item : block.items) {
      const int64_t cut_ns =
          std::max<int64_t>(0, std::min(excerpt.from_ns - item.ts_ns, item.duration_ns));
      item.ts_ns += cut_ns;
      item.duration_ns -= cut_ns;
    }
    return MomentsRule<kOn>::Trim(block, excerpt);
  }
};

template <typename Block>
struct RingRule : UsualRule<> {};

// clang-format off
template <> struct RingRule<format::Locations> : UsualRule<Shelf::kLasting> {};
template <> struct RingRule<format::Disassembly> : UsualRule<Shelf::kLasting> {};
template <> struct RingRule<format::HeapSites> : UsualRule<Shelf::kLasting> {};
template <> struct RingRule<format::ProbeCosts> : UsualRule<Shelf::kLasting> {};
template <> struct RingRule<format::Samples> : StretchesRule<Shelf::kKernel> {};
template <> struct RingRule<format::ThreadStates> : StretchesRule<Shelf::kKernel> {};
template <> struct RingRule<format::Usages> : MomentsRule<Shelf::kKernel> {};
template <> struct RingRule<format::Notes> : MomentsRule<Shelf::kRecent> {};
// clang-format on

template <>
struct RingRule<format::NoteStacks> : UsualRule<> {
  static bool Trim(format::NoteStacks& block, const Excerpt& excerpt) {
    std::erase_if(block.items, [&](const auto& item) { return item.note.ts_ns < excerpt.from_ns; });
    return true;
  }
};

template <>
struct RingRule<format::Zones> : UsualRule<> {
  static uint64_t ZonesIn(const format::Zones& zones) { return zones.event_count / 2; }
  static bool Trim(format::Zones& zones, const Excerpt& excerpt) {
    if (zones.base_ns > excerpt.from_ns) return true;
    std::optional<format::Zones> rest = format::ZonesFrom(zones, excerpt.from_ns);
    if (rest) zones = std::move(*rest);
    return rest.has_value();
  }
};

template <>
struct RingRule<format::Switch> : UsualRule<> {
  static uint64_t ZonesIn(const format::Switch& /*change*/) { return 0; }
  static bool Trim(format::Switch& change, const Excerpt& excerpt) {
    std::erase_if(change.functions, [&](format::FunctionId id) { return !excerpt.Has(id); });
    return true;
  }
};

template <>
struct RingRule<format::HeapEvents> : UsualRule<> {
  static uint64_t ZonesIn(const format::HeapEvents& block) { return block.event_count; }
  // `HeapPast` writes them, after the balance of what is forgotten.
  static bool Trim(format::HeapEvents& /*block*/, const Excerpt& /*excerpt*/) { return false; }
};

}  // namespace hookline::recorder
