#include <array>
#include <bit>
#include <utility>

#include "hookline/core/spans.h"
#include "hookline/format/records.h"
#include "hookline/format/varint.h"

namespace hookline::core {
namespace {

enum Flags : uint8_t { kMerged = 1, kUnended = 2, kHasValues = 4, kFlagBits = 3 };

constexpr size_t kMostFields = 10;

// Round numbers have zeros in their low bytes, which this turns into short varints.
uint64_t SwapBytes(uint64_t bits) { return __builtin_bswap64(bits); }

}  // namespace

std::string EncodeSpans(const std::vector<Span>& spans, bool with_values) {
  std::string bytes;
  int64_t ts = 0;
  int64_t id = 0;
  for (const Span& span : spans) {
    std::array<char, kMostFields * format::kMaxVarintBytes> buffer;
    char* out = buffer.data();
    const auto put = [&out](uint64_t value) { out = format::PutVarint(out, value); };
    const auto put_real = [&put](double value) { put(SwapBytes(std::bit_cast<uint64_t>(value))); };
    put((span.lane << kFlagBits) | (span.count > 1 ? kMerged : 0) |
        (span.peak_dur == Span::kOpen ? kUnended : 0) | (with_values ? kHasValues : 0));
    put(span.ts - std::exchange(ts, span.ts));
    put(span.end_ts - span.ts);
    put(format::ToZigzag(span.id - std::exchange(id, span.id)));
    put(span.label);
    if (with_values) put_real(span.last);
    if (span.count > 1) {
      put(span.count);
      put(span.peak_dur);
      if (with_values) put_real(span.low);
      if (with_values) put_real(span.high);
    }
    bytes.append(buffer.data(), out);
  }
  return bytes;
}

bool DecodeSpans(std::string_view bytes, std::vector<Span>& spans) {
  spans.clear();
  const char* in = bytes.data();
  const char* const end = in + bytes.size();
  const auto get = [&] {
    uint64_t value = 0;
    if (in != nullptr) in = format::GetVarint(in, end, value);
    return value;
  };
  const auto get_real = [&get] { return std::bit_cast<double>(SwapBytes(get())); };
  uint64_t ts = 0;
  uint64_t id = 0;
  while (in != end && !bytes.empty()) {
    const uint64_t head = get();
    ts += get();
    const uint64_t dur = get();
    id += format::FromZigzag(get());
    Span& span = spans.emplace_back();
    span.ts = static_cast<int64_t>(ts);
    span.end_ts = static_cast<int64_t>(ts + dur);
    span.peak_dur = static_cast<int64_t>(dur);
    span.id = static_cast<int64_t>(id);
    span.label = get();
    span.lane = head >> kFlagBits;
    if ((head & kHasValues) != 0) span.low = span.high = span.last = get_real();
    if ((head & kMerged) != 0) {
      span.count = static_cast<int64_t>(get());
      span.peak_dur = static_cast<int64_t>(get());
      if ((head & kHasValues) != 0) span.low = get_real();
      if ((head & kHasValues) != 0) span.high = get_real();
    }
    // Within these bounds, no sum that a reader makes can overflow.
    const bool in_range = (ts | dur | id | span.peak_dur) >> 62 == 0 && span.count >> 40 == 0;
    if (in == nullptr || !in_range || head >> kFlagBits > format::kMaxDepth) return false;
    if ((head & kUnended) != 0) span.peak_dur = Span::kOpen;
  }
  return true;
}

}  // namespace hookline::core
