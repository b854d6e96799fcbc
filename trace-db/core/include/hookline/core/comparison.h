// What accounts for the difference between two sets of frames.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "hookline/core/call_tree.h"
#include "hookline/core/id_map.h"

namespace hookline::core {

// A function, as another build would know it.
struct FunctionKey {
  std::string name;
  // Tells apart overloads, and statics of different files. Without it, the key stands for them all.
  std::optional<std::string> variant;
};

using FunctionKeys = std::unordered_map<uint32_t, FunctionKey>;  // By id.

// Some frames of one capture, in a form that can be matched by name with another's.
struct Profile {
  CallTree tree = CallTree(1);  // The root's self time is that outside every zone.
  // Those of the tree, and perhaps others.
  std::shared_ptr<const FunctionKeys> functions = std::make_shared<FunctionKeys>();
  std::function<bool(const FunctionKey&)> was_on;  // It exists, and was on throughout these frames.
  int64_t frames = 0;
  int64_t zone_cost_ps = 0;
  std::unordered_map<uint32_t, uint32_t> probe_costs_ns;  // In its place, by id.
};

// A mean for each frame, on both sides.
struct BeforeAfter {
  double before = 0;
  double after = 0;
  [[nodiscard]] double change() const { return after - before; }
};

struct PathCause {
  enum class Kind : uint8_t {
    kSlowerCalls,  // The function's own time grew. Callees are judged apart.
    kMoreCalls,    // These two include callees.
    kNewCalls,
    kOverhead,  // The cost of recording functions that were not on in both.
    // The rest are for those who know more than two profiles.
    kStall,
    kLockWait,
    kUsualCost,  // Nothing grew, but this is where the time goes.
    kBlocked,
    kRunnable,
    kPageFaults,
  };

  Kind kind = Kind::kSlowerCalls;
  // Outermost first; empty for time outside every zone. Of several paths, the one that grew most.
  std::vector<std::string> path;
  int64_t paths = 1;
  BeforeAfter dur;
  BeforeAfter calls;
  // A function below the path that has most of the extra time, if there is one.
  std::string mostly_in;
  // What it adds to the frame: the change of `dur`, less what only moved here from other callers.
  // None is in two causes.
  double extra_dur = 0;
};

struct FunctionChange {
  std::string name;
  BeforeAfter self_dur;
  BeforeAfter total_dur;
  BeforeAfter calls;
  std::string includes;  // The largest folded callee that only the second side recorded, if any.
};

// Both sides are folded to the functions that were on in every profile: any other's time goes to
// its caller. A recursive call is folded into the outermost. The profiles must outlive it.
class Comparison {
 public:
  Comparison(std::span<const Profile> before, std::span<const Profile> after);

  // What grew, the most first. No time is in two of them.
  [[nodiscard]] std::vector<PathCause> Causes() const;
  // The largest change of self time first, in either direction.
  [[nodiscard]] std::vector<FunctionChange> Changes() const;
  [[nodiscard]] BeforeAfter frame_dur() const { return nodes_.front().total_dur; }
  // How many of the functions that were called are folded.
  [[nodiscard]] size_t folded_functions() const { return folded_count_; }

 private:
  using Side = double BeforeAfter::*;
  struct Node {
    uint32_t parent = 0;
    uint32_t name = 0;
    BeforeAfter calls;
    BeforeAfter self_dur;
    BeforeAfter total_dur;
    // The changes of those two, without what moved between the callers of a function.
    double extra_self_dur = 0;
    double extra_total_dur = 0;
    uint32_t leading_child = 0;  // The one that grew most.
    uint32_t includes = 0;       // A name.
    double includes_dur = 0;
  };

  struct Name {
    std::string_view text;
    bool all_were_on = true;
    bool is_folded = false;  // Some function that bears it.
    bool was_folded_before = false;
    bool has_node = false;
  };
  struct Naming {
    uint32_t name = 0;
    bool is_kept = false;
  };
  struct Sums {
    BeforeAfter self_dur;
    BeforeAfter total_dur;
    BeforeAfter calls;
    uint32_t includes = 0;
  };

  void Add(const Profile& profile, Side side, double weight, const IdMap<Naming>& namings);
  uint32_t NodeFor(uint32_t parent, uint32_t name);
  [[nodiscard]] std::vector<Sums> SumsByName() const;
  void DiscountMoves();
  [[nodiscard]] uint32_t MostlyIn(uint32_t node) const;
  [[nodiscard]] static uint32_t Includes(const Node& node);

  std::vector<Name> names_ = std::vector<Name>(1);
  size_t folded_count_ = 0;
  std::vector<Node> nodes_ = std::vector<Node>(1);
  IdMap<uint32_t> children_;
  // Of each folded callee of a node that only the second side called, over all its profiles.
  IdMap<double> included_durs_;
  BeforeAfter overhead_dur_;
};

}  // namespace hookline::core
