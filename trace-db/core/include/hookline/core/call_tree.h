#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace hookline::core {

// The function id of a node that stands for all the paths that a full tree had no room for.
inline constexpr uint32_t kOtherPaths = 0;

// The calls that share one path of callers.
struct CallNode {
  uint32_t parent = 0;
  uint32_t function_id = 0;
  int64_t calls = 0;
  int64_t total_dur = 0;
  int64_t self_dur = 0;
};

// The first node is the root, which is no function. Each other node comes after its parent.
using CallTree = std::vector<CallNode>;

class CallTreeBuilder {
 public:
  using Path = uint32_t;
  static constexpr Path kRoot = 1;

  explicit CallTreeBuilder(size_t most_paths);

  Path Child(Path parent, uint32_t function_id) {
    return is_large_ ? ChildInLargeTree(parent, function_id) : LookUp(parent, function_id);
  }

  // Unsigned, so that absurd times wrap.
  void Count(Path path, uint64_t calls, uint64_t dur) {
    paths_[path].calls += calls;
    paths_[path].dur += dur;
  }

  [[nodiscard]] CallTree Finish() const;

 private:
  // Takes the calls below a `kOtherPaths` node, whose time that node already has.
  static constexpr Path kNowhere = 0;

  struct Slot {
    uint64_t key = 0;
    Path path = kNowhere;
  };
  struct Counts {
    Path parent = kNowhere;
    uint32_t function_id = kOtherPaths;
    uint64_t calls = 0;
    uint64_t dur = 0;
    Path follower = kNowhere;  // In a large tree, the path that was last asked for after this one.
  };

  Path LookUp(Path parent, uint32_t function_id) {
    const uint64_t key = (uint64_t{parent} << 32) | function_id;
    const Slot& slot = Find(key);
    return slot.key == key ? slot.path : AddChild(parent, function_id);
  }
  // There each look-up misses the cache, but calls mostly come in the order that they did before.
  Path ChildInLargeTree(Path parent, uint32_t function_id) {
    const Path guess = paths_[last_].follower;
    if (paths_[guess].parent == parent && paths_[guess].function_id == function_id) {
      return last_ = guess;
    }
    const Path path = LookUp(parent, function_id);
    return last_ = paths_[last_].follower = path;
  }

  // The key's slot, or the free one where it belongs.
  Slot& Find(uint64_t key) {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    size_t at = (key * kGoldenRatio) >> shift_;
    while (slots_[at].key != key && slots_[at].key != 0) [[unlikely]] {
      at = (at + 1) & (slots_.size() - 1);
    }
    return slots_[at];
  }
  Path AddChild(Path parent, uint32_t function_id);

  size_t most_paths_;
  int shift_;
  bool is_large_ = false;
  Path last_ = kRoot;
  std::vector<Slot> slots_;
  std::vector<Counts> paths_;
};

enum class SiblingOrder : uint8_t { kLongestFirst, kAny };

// Visits every node but the root, with its depth from 0. If `enter` returns false, what is below
// that node is skipped and `leave` is not called for it.
void WalkDepthFirst(const CallTree& tree,
                    const std::function<bool(uint32_t node, uint32_t depth)>& enter,
                    const std::function<void(uint32_t node)>& leave = nullptr,
                    SiblingOrder sibling_order = SiblingOrder::kLongestFirst);

}  // namespace hookline::core
