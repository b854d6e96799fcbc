#pragma once

// Heap events to and from blocks. docs/trace-format.md is the specification.

#include <functional>
#include <map>
#include <utility>

#include "hookline/format/memory_records.h"

namespace hookline::format {

// A free repeats all that is known of its allocation, so that no reader has to pair the two.
struct HeapEvent {
  // A carry is the net effect of events that an excerpt leaves out.
  enum class Kind : uint8_t { kAllocation, kFree, kCarry };

  Kind kind = Kind::kAllocation;
  HeapSiteId site = 0;
  TrackId track = 0;  // That allocated.
  int64_t ts_ns = 0;
  int64_t allocated_ns = 0;
  int64_t blocks = 0;  // These two are changes in what is live.
  int64_t bytes = 0;
};

// Sums of sizes from a file may be absurd, and then wrap.
inline void AddWrapping(int64_t& sum, int64_t amount) {
  sum = static_cast<int64_t>(static_cast<uint64_t>(sum) + static_cast<uint64_t>(amount));
}

struct HeapAmount {
  int64_t blocks = 0;
  int64_t bytes = 0;

  void Add(const auto& change) {
    AddWrapping(blocks, change.blocks);
    AddWrapping(bytes, change.bytes);
  }
};

using HeapBalance = std::map<HeapSiteId, HeapAmount>;

class HeapEncoder {
 public:
  using Sink = std::function<void(const HeapEvents&)>;

  HeapEncoder(ProcessId process, Sink sink) : block_{.process = process}, sink_(std::move(sink)) {}

  // One that is earlier than the last gets that one's time.
  void Add(const HeapEvent& event);
  void Carry(const HeapBalance& balance, int64_t ts_ns);
  // Ends the block, unless it is empty.
  void Flush();

 private:
  // Written through a pointer, since appending checks the room for each byte.
  struct Stream {
    std::string room;
    size_t size = 0;

    char* End();  // With room for one more event.
    void SetEnd(const char* end) { size = end - room.data(); }
    std::string TakeFrame();
  };

  HeapEvents block_;
  Sink sink_;
  Stream codes_;
  Stream times_;
  int64_t last_units_ = 0;
};

// Replaces `events`. False if the block is malformed.
[[nodiscard]] bool DecodeHeapEvents(const HeapEvents& block, std::vector<HeapEvent>& events);

}  // namespace hookline::format
