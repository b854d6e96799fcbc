#include "hookline/format/trace_reader.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "framing.h"
#include "hookline/format/compression.h"
#include "hookline/format/wire.h"
#include "hookline/support/error.h"

namespace hookline::format {
namespace {

constexpr size_t kWindowBytes = size_t{1} << 20;

// Tries each alternative of `Record` but the last, which is `Damage`.
template <size_t Index = 0>
std::optional<Record> Parse(BlockType type, std::string_view payload) {
  if constexpr (Index + 1 < std::variant_size_v<Record>) {
    using Candidate = std::variant_alternative_t<Index, Record>;
    if (Candidate::kType != type) return Parse<Index + 1>(type, payload);
    Candidate record;
    if (Deserialize(payload, record) && payload.empty()) return record;
  }
  return std::nullopt;
}

std::optional<Record> ParseBlock(const BlockHeader& header, std::string_view payload) {
  if (Checksum(payload) != header.payload_checksum) return std::nullopt;
  if (header.encoding == Encoding::kPlain) return Parse(header.type, payload);
  std::string plain;
  if (!Decompress(payload, kMaxBlockBytes, plain)) return std::nullopt;
  return Parse(header.type, plain);
}

}  // namespace

bool StartsLikeTrace(std::string_view first_bytes) { return first_bytes.starts_with(kFileMagic); }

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
    if (!header_bytes.starts_with(kBlockMarker) || header.payload_bytes > kMaxBlockBytes ||
        header.header_checksum != HeaderChecksum(header)) {
      saw_damage = true;
      offset_ = FindMarker(offset_ + 1);
      continue;
    }
    if (saw_damage || header.sequence > next_sequence_) {
      next_sequence_ = std::max(next_sequence_, header.sequence);
      return Damage{.offset = start, .size_bytes = offset_ - start};
    }

    const std::string_view payload = Peek(offset_ + sizeof header, header.payload_bytes);
    std::optional<Record> record;
    // A sequence number that steps back is a repeated block, which must not count twice.
    if (header.sequence == next_sequence_ && payload.size() == header.payload_bytes) {
      record = ParseBlock(header, payload);
    }
    if (record) {
      offset_ += sizeof header + payload.size();
      ++next_sequence_;
      return record;
    }
    // Bytes may have been cut out of this block, so the next one can start inside its stated size.
    saw_damage = payload.size() == header.payload_bytes;
    offset_ = FindMarker(offset_ + sizeof header);
  }
  offset_ = size_bytes_;
  if (saw_damage) return Damage{.offset = start, .size_bytes = size_bytes_ - start};
  return std::nullopt;
}

std::string_view TraceReader::Peek(uint64_t offset, size_t size) {
  size = std::min<uint64_t>(size, size_bytes_ - std::min(offset, size_bytes_));
  if (offset < window_offset_ || offset + size > window_offset_ + window_.size()) {
    window_.resize(std::max(size, kWindowBytes));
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
