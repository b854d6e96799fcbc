#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "hookline/format/memory_records.h"

namespace hookline::recorder {

struct LiveBlock {
  uint64_t address = 0;  // Never 0.
  int64_t bytes = 0;
  int64_t allocated_ns = 0;
  format::HeapSiteId site = 0;
  format::TrackId track = 0;
};

// A heap's blocks by address. With `std::unordered_map` the recorder would itself allocate for
// each of the program's allocations, and so could not keep up.
class LiveBlocks {
 public:
  void Prefetch(uint64_t address) const { __builtin_prefetch(&slots_[HomeOf(address)]); }

  // Returns the block that was at its address, if one was.
  std::optional<LiveBlock> Put(const LiveBlock& block) {
    // While that takes little memory, it stays sparse enough for searches to be predictable.
    constexpr size_t kSmallSlots = size_t{1} << 16;
    if (count_ >= slots_.size() / 8 * (slots_.size() < kSmallSlots ? 1 : 5)) Grow();
    const LiveBlock earlier = std::exchange(slots_[Find(block.address)], block);
    if (earlier.address != 0) return earlier;
    ++count_;
    return std::nullopt;
  }

  std::optional<LiveBlock> Take(uint64_t address) {
    size_t hole = Find(address);
    const LiveBlock block = slots_[hole];
    if (block.address == 0) return std::nullopt;
    // Later blocks of the run move up, unless that would put them before their homes.
    for (size_t at = Wrap(hole + 1); slots_[at].address != 0; at = Wrap(at + 1)) {
      if (Wrap(at - HomeOf(slots_[at].address)) < Wrap(at - hole)) continue;
      slots_[std::exchange(hole, at)] = slots_[at];
    }
    slots_[hole].address = 0;
    --count_;
    return block;
  }

 private:
  [[nodiscard]] size_t Wrap(size_t index) const { return index & (slots_.size() - 1); }
  [[nodiscard]] size_t HomeOf(uint64_t address) const {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    return ((address >> 4) * kGoldenRatio) >> std::countl_zero(slots_.size() - 1);
  }
  // Its slot, or the free one where it belongs.
  [[nodiscard]] size_t Find(uint64_t address) const {
    size_t at = HomeOf(address);
    while (slots_[at].address != address && slots_[at].address != 0) at = Wrap(at + 1);
    return at;
  }
  void Grow() {
    const std::vector<LiveBlock> old =
        std::exchange(slots_, std::vector<LiveBlock>(2 * slots_.size()));
    for (const LiveBlock& block : old) {
      if (block.address != 0) slots_[Find(block.address)] = block;
    }
  }

  std::vector<LiveBlock> slots_ = std::vector<LiveBlock>(16);
  size_t count_ = 0;
};

}  // namespace hookline::recorder
