#include "control/lobby.h"

#include <utility>

#include "hookline/abi/control.h"

namespace hookline::recorder {

Lobby::Lobby() : segment_(Segment::Create(sizeof(abi::Lobby))) {
  auto& lobby = segment_.As<abi::Lobby>();
  for (std::atomic<int32_t>& place : lobby.callers) place = abi::kNoSegment;
  lobby.magic = abi::Lobby::kMagic;
}

std::vector<int32_t> Lobby::TakeCallers() {
  auto& lobby = segment_.As<abi::Lobby>();
  std::vector<int32_t> callers;
  const uint32_t rings = lobby.doorbell;
  if (std::exchange(answered_rings_, rings) == rings) return callers;
  for (std::atomic<int32_t>& place : lobby.callers) {
    if (place != abi::kNoSegment) callers.push_back(place.exchange(abi::kNoSegment));
  }
  return callers;
}

void Lobby::Sleep(int64_t duration_ns) const {
  auto& lobby = segment_.As<abi::Lobby>();
  lobby.asleep = 1;
  WaitWhileEqual(lobby.doorbell, answered_rings_, duration_ns);
  lobby.asleep = 0;
}

int64_t Lobby::TakeGivenUpNs() const {
  return static_cast<int64_t>(segment_.As<abi::Lobby>().given_up_ns.exchange(0));
}

bool Lobby::TakeCallersWithoutSegment() const {
  return segment_.As<abi::Lobby>().callers_without_segment.exchange(0) != 0;
}

}  // namespace hookline::recorder
