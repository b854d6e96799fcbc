#pragma once

// The segments through which a program and its recorder find and steer each other. All are
// System V segments marked for removal at once: they need no descriptor and leave nothing behind.

#include <sys/resource.h>
#include <sys/stat.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "hookline/abi/layout.h"
#include "hookline/abi/module.h"

namespace hookline::abi {

inline constexpr int32_t kNoSegment = -1;

// Holds the id of the lobby of the recorder that launched the program.
inline constexpr const char* kLobbyVariable = "HOOKLINE_LOBBY";

// A soft limit that Linux keeps and never enforces holds a recorder's mark. Unlike the environment,
// it passes through every `exec` and can be given to a running process.
inline constexpr auto kLobbyLimit = RLIMIT_LOCKS;
inline constexpr uint64_t kMarkTag = 0x48;

// The tag, 24 random bits and the lobby's id. Ids alone repeat: each IPC namespace counts from 0.
constexpr uint64_t MakeMark(int32_t lobby, uint32_t random) {
  return (kMarkTag << 56) | (uint64_t{random >> 8} << 32) | static_cast<uint32_t>(lobby);
}
constexpr bool IsMark(uint64_t limit) { return limit >> 56 == kMarkTag; }

// A recorder's own segment, where new processes and modules ask for its attention. Programs
// attach it only for a moment, so that it exists exactly as long as the recorder does.
struct Lobby {
  static constexpr uint64_t kMagic = 0x7962626f4c6c4848;
  uint64_t magic;
  std::atomic<uint32_t> doorbell;  // A futex.
  std::atomic<uint32_t> asleep;    // Between rounds, when a ring should wake it at once.
  // If not 0, a process stopped waiting at this time, and others do not start to.
  std::atomic<uint64_t> given_up_ns;
  std::array<std::atomic<int32_t>, 1024> callers;  // Segments to look at, or `kNoSegment`.
  std::atomic<uint32_t> callers_without_segment;   // They could not make a control segment.

  // The caller then wakes the futex, and posts again if nothing comes of it.
  void Post(int32_t segment) {
    for (std::atomic<int32_t>& place : callers) {
      int32_t taken_by = kNoSegment;
      if (place.compare_exchange_strong(taken_by, segment) || taken_by == segment) break;
    }
    ++doorbell;
  }
};

enum class Machine : uint32_t { kX86, kArm };
#ifdef __x86_64__
inline constexpr Machine kThisMachine = Machine::kX86;
#else
inline constexpr Machine kThisMachine = Machine::kArm;
#endif

// Each process has one control segment: this header, then for each module a `Module` and its
// flags. A flag's id is its offset in the segment. Only the parts in use take memory.
struct Control {
  static constexpr uint64_t kMagic = 0x6c72746e436c4848;
  static constexpr size_t kSegmentBytes = size_t{1} << HOOKLINE_FLAG_ID_BITS;
  uint64_t magic;
  uint32_t version;
  Machine machine;
  uint64_t private_state;  // An address in the program, for a module that finds no other loaded.
  uint32_t first_module;
  std::atomic<uint32_t> modules_end;
  std::atomic<uint32_t> modules_seen_end;  // A futex: the recorder has set the flags below it.
  std::atomic<int32_t> lobby;              // The present recorder's, or `kNoSegment`.
  std::atomic<int32_t> buffers;            // Made by the first recorder and reused by later ones.
  std::atomic<uint32_t> untraceable_modules;
  std::atomic<uint64_t> events_without_thread;  // Dropped because their thread got no slot.
  // Raised by a child that still sees this segment and cannot be recorded through its own.
  std::atomic<uint32_t> has_unfollowed_child;
};

// Tells a file from a rebuilt one at the same path.
struct FileIdentity {
  uint64_t inode;
  int64_t size_bytes;
  int64_t modified_ns;

  static FileIdentity Of(const struct stat& status) {
    return {.inode = status.st_ino,
            .size_bytes = status.st_size,
            .modified_ns = (status.st_mtim.tv_sec * 1'000'000'000) + status.st_mtim.tv_nsec};
  }
  bool operator==(const FileIdentity&) const = default;
};

// The recorder reads descriptors from the module's file, so that starting costs the same for any
// number of functions.
struct Module {
  uint32_t flags_begin;
  uint32_t flags_end;  // The next module starts here.
  FileIdentity identity;
  std::array<char, 4064> path;
};
static_assert(sizeof(Module) == 4096);

}  // namespace hookline::abi
