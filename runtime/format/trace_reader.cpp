#include "hookline/format/trace_reader.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "framing.h"
#include "hookline/format/compression.h"
#include "hookline/format/limits.h"
#include "hookline/support/error.h"

namespace hookline::format {
namespace {

constexpr size_t kWindowBytes = size_t{1} << 20;

// Any file may weigh as much as if it were this much longer.
constexpr uint64_t kGraceBytes = uint64_t{128} << 10;

void CheckSize(uint64_t bytes) {
  if (bytes > kMaxBlockBytes) Fail("it holds {} bytes, and the limit is {}", bytes, kMaxBlockBytes);
}

// Tries each alternative of `Record` but the last, which is `Damage`.
template <size_t Index = 0>
std::optional<Record> Parse(BlockType type, std::string_view payload, const auto& weigh) {
  if constexpr (Index + 1 < std::variant_size_v<Record>) {
    using Candidate = std::variant_alternative_t<Index, Record>;
    if (Candidate::kType != type) return Parse<Index + 1>(type, payload, weigh);
    Candidate record;
    if (!Deserialize(payload, record, kLimitsOf<Candidate>) || !payload.empty())
      return std::nullopt;
    if constexpr (Candidate::kType == BlockType::kZones) {
      if (record.event_count > kMaxBlockEvents) {
        Fail("it holds {} events, and the limit is {}", record.event_count, kMaxBlockEvents);
      }
    }
    weigh(WeightOf(record));
    return record;
  }
  return std::nullopt;
}

}  // namespace

TraceReader::TraceReader(File file) : file_(std::move(file)), size_bytes_(file_.Size()) {
  const std::string_view bytes = Peek(0, sizeof(FileHeader));
  if (bytes.empty()) Fail("{} is empty", file_.path());
  if (!StartsLikeTrace(bytes)) Fail("{} is not a Hookline trace", file_.path());
  if (bytes.size() < sizeof(FileHeader)) Fail("{} is cut short inside its header", file_.path());
  FileHeader header{};
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.version > kVersion) {
    Fail("{} has trace format {}, newer than the {} that this Hookline reads; upgrade Hookline",
         file_.path(), header.version, kVersion);
  }
  offset_ = sizeof header;
}

std::optional<Record> TraceReader::Next() {
  const uint64_t start = offset_;
  bool saw_damage = false;
  while (true) {
    BlockHeader header{};
    const std::string_view header_bytes = Peek(offset_, sizeof header);
    if (header_bytes.size() < sizeof header) break;
    std::memcpy(&header, header_bytes.data(), sizeof header);
    if (!header_bytes.starts_with(kBlockMarker) ||
        header.header_checksum != HeaderChecksum(header)) {
      saw_damage = true;
      offset_ = FindMarker(offset_ + 1);
      continue;
    }
    if (saw_damage || header.sequence > next_sequence_) {
      next_sequence_ = std::max(next_sequence_, header.sequence);
      return Damage{.offset = start, .size_bytes = offset_ - start};
    }

    const bool is_whole = offset_ + sizeof header + header.payload_bytes <= size_bytes_;
    std::optional<Record> record;
    // A sequence number that steps back is a repeated block, which must not count twice.
    if (header.sequence == next_sequence_ && is_whole) record = ReadBlock(header);
    if (record) {
      offset_ += sizeof header + header.payload_bytes;
      ++next_sequence_;
      return record;
    }
    // Bytes may have been cut out of this block, so the next one can start inside its stated size.
    saw_damage = is_whole;
    offset_ = FindMarker(offset_ + sizeof header);
  }
  offset_ = size_bytes_;
  if (saw_damage) return Damage{.offset = start, .size_bytes = size_bytes_ - start};
  return std::nullopt;
}

std::optional<Record> TraceReader::ReadBlock(const BlockHeader& header) try {
  const uint64_t end = offset_ + sizeof header + header.payload_bytes;
  const auto weigh = [this, end](uint64_t weight) {
    weight_ += weight;
    if (weight_ <= (end + kGraceBytes) * kMaxWeightPerStoredByte) return;
    Fail("the file up to there expands more than {} times", kMaxWeightPerStoredByte);
  };
  CheckSize(header.payload_bytes);
  weigh(header.payload_bytes);  // Also if it is bad, since bad blocks may all claim the same bytes.
  const std::string_view payload = Peek(offset_ + sizeof header, header.payload_bytes);
  if (Checksum(payload) != header.payload_checksum) return std::nullopt;
  if (header.encoding == Encoding::kPlain) return Parse(header.type, payload, weigh);

  const uint64_t plain_bytes = DecompressedSize(payload).value_or(0);
  CheckSize(plain_bytes);
  weigh(plain_bytes);
  std::string plain;
  if (!Decompress(payload, plain_bytes, plain)) return std::nullopt;
  return Parse(header.type, plain, weigh);
} catch (const Error& error) {
  Fail("cannot import the block at byte {} of {}: {}", offset_, file_.path(), error.what());
}

std::string_view TraceReader::Peek(uint64_t offset, size_t size) {
  const uint64_t bytes_left = size_bytes_ - std::min(offset, size_bytes_);
  size = std::min<uint64_t>(size, bytes_left);
  if (offset < window_offset_ || offset + size > window_offset_ + window_.size()) {
    window_.resize(std::clamp<uint64_t>(kWindowBytes, size, bytes_left));
    window_.resize(file_.ReadAt(offset, window_));
    window_offset_ = offset;
  }
  return std::string_view(window_).substr(offset - window_offset_, size);
}

uint64_t TraceReader::FindMarker(uint64_t from) {
  constexpr size_t kStepBytes = 4096;
  while (true) {
    const std::string_view bytes = Peek(from, kStepBytes + kBlockMarker.size());
    if (const size_t at = bytes.find(kBlockMarker); at != std::string_view::npos) return from + at;
    if (bytes.size() <= kStepBytes) return size_bytes_;
    from += kStepBytes;
  }
}

}  // namespace hookline::format
