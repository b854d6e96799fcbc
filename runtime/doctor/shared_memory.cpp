#include <sys/resource.h>
#include <sys/shm.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "checks.h"
#include "hookline/abi/buffers.h"
#include "hookline/abi/control.h"
#include "hookline/support/error.h"
#include "hookline/support/numbers.h"
#include "system/segment.h"

namespace hookline::doctor {
namespace {

constexpr const char* kCheck = "shared memory";

// What one recorded process needs. The recorder needs one small segment more.
constexpr std::array kSegmentBytes = {abi::Control::kSegmentBytes, sizeof(abi::Buffers)};

// Fewer than this would not hold a parallel test suite, or a server's workers.
constexpr uint64_t kAmpleProcesses = 64;

struct Room {
  uint64_t processes = 0;
  std::string remedy;
};

// By the tightest of the kernel's three limits.
Room RoomForRecording() {
  shminfo limits{};
  shm_info used{};
  if (shmctl(0, IPC_INFO, reinterpret_cast<shmid_ds*>(&limits)) < 0 ||
      shmctl(0, SHM_INFO, reinterpret_cast<shmid_ds*>(&used)) < 0) {
    return {.remedy = "use a kernel with CONFIG_SYSVIPC, and let any sandbox pass the shm calls"};
  }
  if (const size_t largest = std::ranges::max(kSegmentBytes); limits.shmmax < largest) {
    return {.remedy = fmt::format("sysctl kernel.shmmax={} (it is {})", largest, limits.shmmax)};
  }
  const auto fitting = [](uint64_t limit, uint64_t in_use, uint64_t each) {
    return (limit - std::min(limit, in_use + 1)) / each;
  };
  const uint64_t pages_each = (kSegmentBytes[0] + kSegmentBytes[1]) / getpagesize();
  const uint64_t by_count = fitting(limits.shmmni, used.used_ids, kSegmentBytes.size());
  const uint64_t by_size = fitting(limits.shmall, used.shm_tot, pages_each);
  if (by_count <= by_size) {
    return {by_count, fmt::format("raise kernel.shmmni from {}; {} are in use, which ipcs -m lists",
                                  limits.shmmni, used.used_ids)};
  }
  return {by_size, fmt::format("raise kernel.shmall from {} pages; a process takes {}",
                               limits.shmall, pages_each)};
}

std::string RemedyOutsideTheLimits() {
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  if (address_space.rlim_cur != RLIM_INFINITY) return "raise the limit that ulimit -v shows";
  return "check that vm.overcommit_memory is not 2, and that no sandbox refuses shmget or shmat";
}

}  // namespace

Finding CheckSharedMemory() {
  const Room room = RoomForRecording();
  try {
    std::vector<recorder::Segment> segments;
    segments.push_back(recorder::Segment::Create(sizeof(abi::Lobby)));
    for (const size_t bytes : kSegmentBytes) segments.push_back(recorder::Segment::Create(bytes));
  } catch (const Error& error) {
    return {kCheck, Health::kBroken, error.what(),
            room.processes == 0 ? room.remedy : RemedyOutsideTheLimits()};
  }
  const std::string detail =
      "System V, with room to record " +
      FormatCount(static_cast<int64_t>(room.processes), "process", "processes") + " at once";
  if (room.processes < kAmpleProcesses) return {kCheck, Health::kLimited, detail, room.remedy};
  return {.check = kCheck, .detail = detail};
}

}  // namespace hookline::doctor
