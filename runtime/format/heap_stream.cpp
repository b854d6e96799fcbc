#include "hookline/format/heap_stream.h"

#include <algorithm>

#include "hookline/format/compression.h"
#include "hookline/format/limits.h"
#include "hookline/format/varint.h"

namespace hookline::format {
namespace {

constexpr uint32_t kHeapBlockEvents = 1U << 15;
constexpr int kHeapKindBits = 2;
constexpr uint64_t kLatestHeapUnits = INT64_MAX / 4 / kTimeUnitNs;

// Keeps small negative numbers small.
// The numbers of one compressed stream. Past its end they are 0.
class HeapNumbers {
 public:
  HeapNumbers(std::string_view frame, size_t most_numbers)
      : is_sound_(Decompress(frame, most_numbers * kMaxVarintBytes, bytes_)) {}

  uint64_t Next() {
    uint64_t number = 0;
    const char* next = GetVarint(bytes_.data() + at_, bytes_.data() + bytes_.size(), number);
    is_sound_ &= next != nullptr;
    if (next != nullptr) at_ = next - bytes_.data();
    return number;
  }
  [[nodiscard]] bool was_read_exactly() const { return is_sound_ && at_ == bytes_.size(); }

 private:
  std::string bytes_;
  size_t at_ = 0;
  bool is_sound_;
};

}  // namespace

char* HeapEncoder::Stream::End() {
  constexpr size_t kMostEventBytes = 3 * kMaxVarintBytes;
  if (room.size() < size + kMostEventBytes) room.resize(2 * (size + kMostEventBytes));
  return &room[size];
}

std::string HeapEncoder::Stream::TakeFrame() {
  return Compress({room.data(), std::exchange(size, 0)}, 1);
}

void HeapEncoder::Add(const HeapEvent& event) {
  char* codes = codes_.End();
  char* times = times_.End();
  const int64_t units = std::max(last_units_, event.ts_ns / kTimeUnitNs);
  if (block_.event_count == 0) block_.ts_ns = (last_units_ = units) * kTimeUnitNs;
  times = PutVarint(times, units - std::exchange(last_units_, units));
  codes =
      PutVarint(codes, (uint64_t{event.site} << kHeapKindBits) | static_cast<uint8_t>(event.kind));
  if (event.kind == HeapEvent::Kind::kCarry) {
    codes = PutVarint(codes, ToZigzag(event.blocks));
    codes = PutVarint(codes, ToZigzag(event.bytes));
  } else {
    const bool is_free = event.kind == HeapEvent::Kind::kFree;
    codes = PutVarint(codes, event.track);
    codes = PutVarint(codes, is_free ? -event.bytes : event.bytes);
    if (is_free)
      times = PutVarint(times, units - std::min(units, event.allocated_ns / kTimeUnitNs));
  }
  codes_.SetEnd(codes);
  times_.SetEnd(times);
  if (++block_.event_count == kHeapBlockEvents) Flush();
}

void HeapEncoder::Carry(const HeapBalance& balance, int64_t ts_ns) {
  for (const auto& [site, amount] : balance) {
    if (amount.blocks == 0 && amount.bytes == 0) continue;
    Add({.kind = HeapEvent::Kind::kCarry,
         .site = site,
         .ts_ns = ts_ns,
         .blocks = amount.blocks,
         .bytes = amount.bytes});
  }
}

void HeapEncoder::Flush() {
  if (block_.event_count == 0) return;
  block_.duration_ns = (last_units_ * kTimeUnitNs) - block_.ts_ns;
  block_.codes = codes_.TakeFrame();
  block_.times = times_.TakeFrame();
  PadFrame(block_.times, WeightOf(block_) / (kMaxWeightPerStoredByte - 1));
  sink_(block_);
  block_.event_count = 0;
}

bool DecodeHeapEvents(const HeapEvents& block, std::vector<HeapEvent>& events) {
  if (block.event_count > kHeapBlockEvents) return false;
  HeapNumbers codes(block.codes, 3 * size_t{block.event_count});
  HeapNumbers times(block.times, 2 * size_t{block.event_count});
  events.resize(block.event_count);
  uint64_t units = static_cast<uint64_t>(block.ts_ns) / kTimeUnitNs;
  for (HeapEvent& event : events) {
    units += std::min(times.Next(), kLatestHeapUnits + 1);
    const uint64_t code = codes.Next();
    event = {.kind = static_cast<HeapEvent::Kind>(code % (1U << kHeapKindBits)),
             .site = static_cast<HeapSiteId>(code >> kHeapKindBits)};
    if (units > kLatestHeapUnits || event.kind > HeapEvent::Kind::kCarry) return false;
    event.ts_ns = event.allocated_ns = static_cast<int64_t>(units) * kTimeUnitNs;
    if (event.kind == HeapEvent::Kind::kCarry) {
      event.blocks = FromZigzag(codes.Next());
      event.bytes = FromZigzag(codes.Next());
      continue;
    }
    event.track = codes.Next();
    event.blocks = event.kind == HeapEvent::Kind::kFree ? -1 : 1;
    event.bytes = event.blocks * static_cast<int64_t>(codes.Next() & INT64_MAX);
    if (event.kind == HeapEvent::Kind::kFree) {
      event.allocated_ns -= static_cast<int64_t>(std::min(units, times.Next())) * kTimeUnitNs;
    }
  }
  return codes.was_read_exactly() && times.was_read_exactly();
}

}  // namespace hookline::format
