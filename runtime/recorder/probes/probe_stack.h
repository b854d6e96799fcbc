#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "events/zone_pairer.h"

namespace hookline::recorder {

struct ProbedFunction;
struct ProbeHit;

// The probed calls that are open on one stack. It tells a pairer of them as hooks would, so that
// both kinds of zone nest.
class ProbeStack {
 public:
  // `scale` is that of the monotonic clock.
  void Take(const ProbeHit& hit, const TickScale& scale, ZonePairer& pairer);
  void Clear() { calls_.clear(); }
  [[nodiscard]] bool empty() const { return calls_.empty(); }

  [[nodiscard]] int64_t cost_ns() const { return cost_ns_; }

  // For a stack of which only this one place is known. Other stacks mostly come out deeper.
  static uint32_t TopAbove(uint32_t sp) { return (sp & ~7U) + (1U << 26); }

 private:
  struct Call {
    const ProbedFunction* function;
    uint32_t sp;
    uint32_t tail_calls;  // How many calls below it have the same `sp`.
    std::shared_ptr<void> share;
    bool is_away = false;  // In code that has no probes, from which it returns to one.
  };
  using Tell = std::function<void(uint32_t kind, uint32_t sp, format::FunctionId function)>;

  void Land(uint32_t sp, const Tell& tell);
  void Enter(const ProbedFunction& function, uint32_t sp, const Tell& tell);
  void Leave(const ProbeHit& hit, const Tell& tell);
  bool AwaitReturn(const ProbeHit& hit);
  void EndAt(uint32_t sp, const Tell& tell);
  [[nodiscard]] bool IsOpenAt(uint32_t sp) const { return !empty() && calls_.back().sp == sp; }

  std::optional<uint32_t> top_;
  std::vector<Call> calls_;
  int64_t cost_ns_ = 0;  // Of all calls so far.
};

}  // namespace hookline::recorder
