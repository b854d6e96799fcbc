#include "packed_frames.h"

#include <array>
#include <vector>

#include "hookline/format/varint.h"
#include "hookline/support/error.h"

namespace hookline::db {
namespace {

constexpr int64_t kFewestPackedFrames = 50'000;
constexpr size_t kBatchFrames = 4096;

using FrameVisitor = std::function<void(std::span<const FrameRow>)>;

// In unsigned numbers, which wrap, so that every value comes back as it was.
std::array<uint64_t, 6> Pack(const FrameRow& frame, const FrameRow& last) {
  return {static_cast<uint64_t>(frame.id) - last.id,
          static_cast<uint64_t>(frame.ts) - last.ts,
          static_cast<uint64_t>(frame.dur),
          static_cast<uint64_t>(frame.zone_id ^ last.zone_id),
          static_cast<uint64_t>(frame.thread_id),
          static_cast<uint64_t>(frame.overhead_dur) + 1};
}

FrameRow Unpack(const std::array<uint64_t, 6>& values, const FrameRow& last) {
  return {static_cast<int64_t>(values[0] + last.id), static_cast<int64_t>(values[1] + last.ts),
          static_cast<int64_t>(values[2]),           static_cast<int64_t>(values[3]) ^ last.zone_id,
          static_cast<int64_t>(values[4]),           static_cast<int64_t>(values[5] - 1)};
}

void ReadFrameRows(const Connection& connection, const FrameVisitor& visit) {
  std::vector<FrameRow> batch;
  for (Statement row(connection,
                     "SELECT id, ts, dur, zone_id, thread_id, overhead_dur FROM frame ORDER BY id");
       row.Step();) {
    batch.push_back({row.Int(0), row.Int(1), row.Int(2), row.Int(3), row.Int(4),
                     row.OptionalInt(5).value_or(-1)});
    if (batch.size() < kBatchFrames) continue;
    visit(batch);
    batch.clear();
  }
  if (!batch.empty()) visit(batch);
}

}  // namespace

void PackFrames(const Connection& connection) {
  if (connection.QueryInt("SELECT count(*) FROM frame") < kFewestPackedFrames) return;
  Statement insert(connection, "INSERT INTO frame_chunk VALUES (?, ?)");
  Blob packed;
  ReadFrameRows(connection, [&](std::span<const FrameRow> batch) {
    packed.bytes.resize(batch.size() * 6 * format::kMaxVarintBytes);
    char* out = packed.bytes.data();
    for (FrameRow last; const FrameRow& frame : batch) {
      for (const uint64_t value : Pack(frame, last)) out = format::PutVarint(out, value);
      last = frame;
    }
    packed.bytes.resize(out - packed.bytes.data());
    insert.Run(batch.front().id, packed);
  });
}

void ForEachFrameBatch(const Connection& connection, const FrameVisitor& visit) {
  Statement chunk(connection, "SELECT frames FROM frame_chunk ORDER BY first_id");
  if (!chunk.Step()) return ReadFrameRows(connection, visit);
  std::vector<FrameRow> batch;
  do {
    const std::string_view bytes = chunk.Bytes(0);
    const char* const end = bytes.data() + bytes.size();
    FrameRow last;
    batch.clear();
    for (const char* in = bytes.data(); in != end;) {
      std::array<uint64_t, 6> values{};
      for (uint64_t& value : values) {
        in = format::GetVarint(in, end, value);
        if (in == nullptr || batch.size() == kBatchFrames) {
          connection.FailDamaged();
        }
      }
      last = batch.emplace_back(Unpack(values, last));
    }
    visit(batch);
  } while (chunk.Step());
}

size_t AboutPackedFrames(const Connection& connection) {
  // Only the last is short, unless the file is damaged.
  const auto full_chunks = connection.QueryInt(
      "SELECT count(*) FROM frame_chunk WHERE length(frames) >= ?", 6 * kBatchFrames);
  return (full_chunks.value_or(0) + 1) * kBatchFrames;
}

int64_t FirstSettledFrameId(const Connection& connection) {
  return connection.QueryInt("SELECT id FROM frame WHERE NOT settling ORDER BY id").value_or(0);
}

}  // namespace hookline::db
