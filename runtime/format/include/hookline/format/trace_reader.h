#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "hookline/format/gpu_records.h"
#include "hookline/format/memory_records.h"
#include "hookline/format/records.h"
#include "hookline/format/system_records.h"
#include "hookline/support/file.h"

namespace hookline::format {

struct BlockHeader;

// Stands where blocks are missing or unreadable.
struct Damage {
  uint64_t offset = 0;
  uint64_t size_bytes = 0;
};

using Record =
    std::variant<Capture, Process, Track, Functions, Switch, Zones, Loss, TrackEnd, CaptureEnd,
                 Notes, Locations, Disassembly, Samples, ThreadStates, Usages, NoteStacks,
                 HeapSites, HeapEvents, GpuReport, ProbeCosts, Damage>;

// Reads a trace from front to back in bounded memory, stepping over damage.
class TraceReader {
 public:
  // Throws `Error` for a file that is not a trace or has a newer format.
  explicit TraceReader(File file);

  // Nothing at the end of the file. A block that the end cuts short is not damage: the missing
  // `CaptureEnd` tells of it. Ids and times inside a record are not checked. Throws `Error` at a
  // block that is past the limits, which no recorder writes and no accident produces.
  std::optional<Record> Next();

  [[nodiscard]] uint64_t offset() const { return offset_; }
  [[nodiscard]] uint64_t size_bytes() const { return size_bytes_; }

 private:
  std::optional<Record> ReadBlock(const BlockHeader& header);
  // Shorter than `size` only at the end of the file. Valid until the next call.
  std::string_view Peek(uint64_t offset, size_t size);
  uint64_t FindMarker(uint64_t from);

  File file_;
  uint64_t size_bytes_;
  uint64_t offset_ = 0;
  uint32_t next_sequence_ = 0;
  uint64_t weight_ = 0;  // Of all the blocks so far.
  std::string window_;
  uint64_t window_offset_ = 0;
};

}  // namespace hookline::format
