#include "oracle.h"

#include <gmock/gmock.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "hookline/testing/all_zones.h"
#include "hookline/testing/scripted_trace.h"

namespace hookline::testing {
namespace {

constexpr size_t kFileHeaderBytes = 12;
constexpr size_t kBlockHeaderBytes = 24;
constexpr size_t kTypeAt = 4;
constexpr size_t kSizeAt = 12;
constexpr char kZonesType = 6;
constexpr char kCaptureEndType = 9;

int64_t TakeNumber(std::string_view& bytes) {
  int64_t number = 0;
  for (int shift = 0;; shift += 7) {
    const auto byte = static_cast<uint8_t>(bytes.at(0));
    bytes.remove_prefix(1);
    number |= int64_t{byte & 0x7f} << shift;
    if (byte < 0x80) return number;
  }
}

std::string TakeStream(std::string_view& bytes) {
  const size_t size = TakeNumber(bytes);
  std::string plain(ZSTD_getFrameContentSize(bytes.data(), size), '\0');
  EXPECT_EQ(ZSTD_decompress(plain.data(), plain.size(), bytes.data(), size), plain.size());
  bytes.remove_prefix(size);
  return plain;
}

// Track, time, depth, function, and duration or 0.
using Rows = std::vector<std::array<int64_t, 5>>;

bool Includes(Rows all, Rows some) {
  std::ranges::sort(all);
  std::ranges::sort(some);
  return std::ranges::includes(all, some);
}

void ExpectALossForEachGap(const std::vector<bool>& is_intact, bool has_end,
                           const db::Database& database) {
  int inner_gaps = 0;
  for (size_t i = 1; i < is_intact.size(); ++i)
    inner_gaps += is_intact[i] && !is_intact[i - 1] ? 1 : 0;
  const auto count = [&](std::string_view reason) {
    return std::stoi(
        Select(database, fmt::format("SELECT count(*) FROM loss WHERE reason = '{}'", reason))[0]);
  };
  EXPECT_GE(count("damaged"), inner_gaps);
  EXPECT_EQ(count("cut"), has_end ? 0 : 1);
}

}  // namespace

Oracle::Oracle(std::string_view trace) {
  std::vector<std::vector<size_t>> open_by_track;
  for (trace.remove_prefix(kFileHeaderBytes); trace.size() >= kBlockHeaderBytes;) {
    uint32_t size = 0;
    std::memcpy(&size, &trace[kSizeAt], sizeof size);
    if (trace.size() < kBlockHeaderBytes + size) break;
    if (trace[kTypeAt] == kZonesType) ReadZones(trace.substr(kBlockHeaderBytes), open_by_track);
    blocks_.push_back(trace.substr(0, kBlockHeaderBytes + size));
    trace.remove_prefix(blocks_.back().size());
  }
}

void Oracle::ReadZones(std::string_view payload, std::vector<std::vector<size_t>>& open_by_track) {
  const int64_t track = TakeNumber(payload);
  int64_t now_ns = TakeNumber(payload);
  open_by_track.resize(std::max<size_t>(open_by_track.size(), track + 1));
  std::vector<size_t>& open = open_by_track[track];
  EXPECT_EQ(TakeNumber(payload), open.size());
  for (const size_t zone : open) {
    EXPECT_EQ(TakeNumber(payload), zones_[zone].function);
    EXPECT_EQ(TakeNumber(payload), zones_[zone].ts);
  }
  const int64_t count = TakeNumber(payload);
  const std::array streams = {TakeStream(payload), TakeStream(payload)};
  std::string_view codes = streams[0];
  std::string_view deltas = streams[1];
  for (int64_t i = 0; i < count; ++i) {
    now_ns += 10 * TakeNumber(deltas);
    if (const int64_t function = TakeNumber(codes)) {
      zones_.push_back({track, function, now_ns, std::ssize(open), -1, blocks_.size()});
      open.push_back(zones_.size() - 1);
    } else {
      Zone& zone = zones_[open.at(open.size() - 1)];
      open.pop_back();
      zone.dur = now_ns - zone.ts;
      zone.exit_block = blocks_.size();
    }
  }
}

size_t Oracle::ExpectRecovered(std::string_view remains, const db::Database& database) const {
  std::vector<bool> is_intact;
  is_intact.reserve(blocks_.size());
  for (const std::string_view block : blocks_) {
    is_intact.push_back(memmem(remains.data(), remains.size(), block.data(), block.size()) !=
                        nullptr);
  }
  Rows due_entries, due_finished, true_finished;
  for (const Zone& zone : zones_) {
    const bool has_entry = is_intact[zone.entry_block];
    if (has_entry) due_entries.push_back({zone.track, zone.ts, zone.depth, zone.function, 0});
    if (zone.dur < 0) continue;
    true_finished.push_back({zone.track, zone.ts, zone.depth, zone.function, zone.dur});
    if (has_entry && is_intact[zone.exit_block]) due_finished.push_back(true_finished.back());
  }
  Rows entries, finished;
  const core::ZoneColumns zones = testing::AllZones(database);
  for (size_t i = 0; i < zones.size(); ++i) {
    entries.push_back({zones.thread_id[i], zones.ts[i], zones.depth[i], zones.function_id[i], 0});
    if (zones.unfinished[i] == 0) finished.emplace_back(entries.back()).back() = zones.dur[i];
  }
  EXPECT_TRUE(Includes(entries, due_entries)) << "a zone of an intact block is missing";
  EXPECT_TRUE(Includes(finished, due_finished)) << "an intact zone has the wrong end";
  EXPECT_TRUE(Includes(true_finished, finished)) << "a finished zone never happened";
  const bool has_end =
      !blocks_.empty() && blocks_.back()[kTypeAt] == kCaptureEndType && is_intact.back();
  ExpectALossForEachGap(is_intact, has_end, database);
  return std::ranges::count(is_intact, true);
}

}  // namespace hookline::testing
