#include "hookline/format/zone_stream.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "hookline/format/compression.h"
#include "hookline/format/event_run.h"
#include "hookline/format/limits.h"
#include "hookline/format/varint.h"
#include "long_matches.h"

namespace hookline::format {
namespace {

// True if `frame` holds exactly `count` varints and `accept` takes each.
template <typename Accept>
bool ReadVarints(std::string_view frame, size_t count, Accept accept) {
  thread_local std::string bytes;
  if (!Decompress(frame, count * kMaxVarintBytes, bytes)) return false;
  const char* in = bytes.data();
  const char* const end = in + bytes.size();
  for (size_t i = 0; i < count; ++i) {
    if (in == end) return false;
    // Nearly every value takes one byte or two. The string's terminator makes `in[1]` readable.
    uint64_t value = static_cast<uint8_t>(in[0]);
    if (value < 0x80) [[likely]] {
      ++in;
    } else if (const auto high = static_cast<uint8_t>(in[1]); high != 0 && high < 0x80) {
      value = (value & 0x7f) | (uint64_t{high} << 7);
      in += 2;
    } else if (in = GetVarint(in, end, value); in == nullptr) {
      return false;
    }
    if (!accept(i, value)) return false;
  }
  return in == end;
}

}  // namespace

void EventRun::Decode(std::vector<FunctionId>& codes_out, std::vector<int64_t>& times_units) const {
  codes_out.resize(count);
  times_units.resize(count);
  const char* code = codes.data();
  const char* delta = deltas.data();
  int64_t now_units = base_units;
  for (size_t i = 0; i < count; ++i) {
    uint64_t value = 0;
    code = GetVarint(code, codes.data() + codes.size(), value);
    codes_out[i] = value;
    delta = GetVarint(delta, deltas.data() + deltas.size(), value);
    times_units[i] = now_units += static_cast<int64_t>(value);
  }
}

ZoneEncoder::ZoneEncoder(TrackId track, int64_t base_units, std::vector<OpenZone> open_zones)
    : last_units_(base_units) {
  record_.track = track;
  record_.base_ns = base_units * kTimeUnitNs;
  record_.open_zones = std::move(open_zones);
}

void ZoneEncoder::Append(std::span<const FunctionId> codes, std::span<const int64_t> times_units) {
  constexpr size_t kBatch = 512;
  std::array<char, kBatch * kMaxVarintBytes> code_bytes, delta_bytes;
  for (size_t first = 0; first < codes.size(); first += kBatch) {
    const EventWriter start = {code_bytes.data(), delta_bytes.data(), last_units_};
    EventWriter writer = start;
    const size_t count = std::min(codes.size() - first, kBatch);
    for (size_t i = first; i < first + count; ++i) writer.Put(codes[i], times_units[i]);
    Append(writer.Since(start, count));
  }
}

void ZoneEncoder::Append(const EventRun& run) {
  // A busy track would otherwise copy its streams several times as they grow.
  constexpr size_t kBusyBytes = 16 << 10;
  constexpr size_t kFullBlockBytes = 512 << 10;
  for (std::string* stream : {&record_.codes, &record_.deltas}) {
    if (stream->size() > kBusyBytes) stream->reserve(kFullBlockBytes);
  }
  record_.codes += run.codes;
  record_.deltas += run.deltas;
  record_.event_count += run.count;
  last_units_ = run.last_units;
}

Zones ZoneEncoder::Finish() && {
  record_.codes = CompressByLongMatches(record_.codes);
  record_.deltas = CompressByLongMatches(record_.deltas);
  // Each stored byte of a plain payload spends 1 of its allowance on itself.
  const size_t least_bytes = record_.event_count * kEventWeight / (kMaxWeightPerStoredByte - 1);
  PadFrame(record_.deltas, least_bytes - std::min(least_bytes, record_.codes.size()));
  return std::move(record_);
}

bool DecodeZones(const Zones& record, ZoneEvents& events) {
  if (record.event_count > kMaxBlockEvents) return false;
  events.codes.resize(record.event_count);
  events.times_ns.resize(record.event_count);
  FunctionId* const codes = events.codes.data();
  int64_t* const times_ns = events.times_ns.data();

  // Under these two bounds the running sum cannot overflow before it is refused.
  constexpr int64_t kLatestNs = std::numeric_limits<int64_t>::max() / 2;
  constexpr uint64_t kLongestUnits = kLatestNs / kTimeUnitNs;
  return record.base_ns <= kLatestNs &&
         ReadVarints(record.codes, record.event_count,
                     [codes](size_t i, uint64_t code) {
                       codes[i] = code;
                       return code <= kMaxFunctions;
                     }) &&
         ReadVarints(record.deltas, record.event_count,
                     [times_ns, now_ns = record.base_ns](size_t i, uint64_t delta) mutable {
                       if (delta > kLongestUnits) return false;
                       times_ns[i] = now_ns += static_cast<int64_t>(delta) * kTimeUnitNs;
                       return now_ns <= kLatestNs;
                     });
}

std::optional<Zones> ZonesFrom(const Zones& record, int64_t from_ns) {
  ZoneEvents events;
  if (!DecodeZones(record, events)) return std::nullopt;
  size_t first = std::ranges::lower_bound(events.times_ns, from_ns) - events.times_ns.begin();
  // A zone that ends at that very time has no part in what follows.
  while (first < events.codes.size() && events.codes[first] == kExitCode &&
         events.times_ns[first] == from_ns)
    ++first;
  if (first == events.codes.size()) return std::nullopt;
  std::vector<OpenZone> open_zones = record.open_zones;
  for (size_t i = 0; i < first; ++i) {
    if (events.codes[i] != kExitCode) open_zones.push_back({events.codes[i], events.times_ns[i]});
    if (events.codes[i] == kExitCode && !open_zones.empty()) open_zones.pop_back();
  }
  for (int64_t& time : events.times_ns) time /= kTimeUnitNs;
  ZoneEncoder encoder(record.track, events.times_ns[first], std::move(open_zones));
  encoder.Append(std::span(events.codes).subspan(first), std::span(events.times_ns).subspan(first));
  return std::move(encoder).Finish();
}

}  // namespace hookline::format
