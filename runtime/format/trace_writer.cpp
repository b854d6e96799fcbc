#include "hookline/format/trace_writer.h"

#include <utility>

#include "framing.h"
#include "hookline/format/compression.h"

namespace hookline::format {
namespace {

constexpr size_t kFlushBytes = size_t{256} << 10;
constexpr size_t kWorthCompressingBytes = 256;
constexpr int kMetadataLevel = 3;

}  // namespace

TraceWriter::TraceWriter(File file) : file_(std::move(file)) {
  FileHeader header{.magic = {}, .version = kVersion};
  kFileMagic.copy(header.magic.data(), header.magic.size());
  pending_ = BytesOf(header);
}

void TraceWriter::AppendBlock(BlockType type, uint64_t weight) {
  // These compress their two streams apart, which packs better than both together.
  const bool compress = type != BlockType::kZones && type != BlockType::kHeapEvents &&
                        payload_.size() >= kWorthCompressingBytes;
  if (compress) {
    weight += payload_.size();
    payload_ = Compress(payload_, kMetadataLevel);
    PadFrame(payload_, weight / (kMaxWeightPerStoredByte - 1));
  }

  BlockHeader header{};
  kBlockMarker.copy(header.marker.data(), header.marker.size());
  header.type = type;
  header.encoding = compress ? Encoding::kZstd : Encoding::kPlain;
  header.sequence = next_sequence_++;
  header.payload_bytes = payload_.size();
  header.payload_checksum = Checksum(payload_);
  header.header_checksum = HeaderChecksum(header);
  pending_.append(BytesOf(header)).append(payload_);
  if (pending_.size() >= kFlushBytes) Flush();
}

void TraceWriter::Flush() {
  file_.Write(pending_);
  flushed_bytes_ += pending_.size();
  pending_.clear();
}

}  // namespace hookline::format
