#include "import/read_ahead.h"

#include <utility>

namespace hookline::db {
namespace {

// Enough work to dwarf the hand-over, in little enough memory to stay in the cache.
constexpr size_t kBatchBytes = size_t{1} << 20;

// Two batches are in memory at once only while they are no larger than a recorder makes them.
constexpr size_t kMostOverlappedBytes = size_t{7} << 20;

// Roughly the memory that a record takes. The rare kinds, which may be large, end their batch.
size_t BytesOf(const format::Record& record) {
  size_t bytes = sizeof(DecodedRecord);
  if (const auto* zones = std::get_if<format::Zones>(&record)) {
    bytes += (zones->event_count + zones->open_zones.size()) * sizeof(format::OpenZone);
    bytes += zones->codes.size() + zones->deltas.size();
  } else if (const auto* track = std::get_if<format::Track>(&record)) {
    bytes += track->name.size();
  } else if (const auto* notes = std::get_if<format::Notes>(&record)) {
    for (const format::Note& note : notes->notes) {
      bytes += sizeof note + note.name.size() + note.text.size();
    }
  } else if (!std::holds_alternative<format::TrackEnd>(record) &&
             !std::holds_alternative<format::Loss>(record)) {
    bytes = kBatchBytes;
  }
  return bytes;
}

}  // namespace

ReadAhead::ReadAhead(File trace) : reader_(std::move(trace)) {}

bool ReadAhead::Next(RecordBatch& batch) {
  if (!next_.valid()) Start(std::exchange(batch, {}));
  RecordBatch used = std::exchange(batch, next_.get());
  if (batch.bytes <= kMostOverlappedBytes) Start(std::move(used));
  return !batch.records.empty();
}

void ReadAhead::Start(RecordBatch used) {
  // Fresh storage costs a page fault for every few hundred events. What is mostly unused goes, so
  // that large blocks do not leave it piling up.
  std::vector<format::ZoneEvents> spares;
  for (auto& [record, events] : used.records) {
    if (4 * events.codes.size() > events.codes.capacity()) spares.push_back(std::move(events));
  }
  next_ = worker_.Submit(
      [this, spares = std::move(spares)]() mutable { return Read(std::move(spares)); });
}

RecordBatch ReadAhead::Read(std::vector<format::ZoneEvents> spares) {
  RecordBatch batch;
  while (batch.bytes < kBatchBytes) {
    std::optional<format::Record> record = reader_.Next();
    if (!record) break;
    batch.bytes += BytesOf(*record);
    DecodedRecord decoded = {.record = std::move(*record)};
    if (const auto* zones = std::get_if<format::Zones>(&decoded.record)) {
      if (!spares.empty()) {
        decoded.events = std::move(spares.back());
        spares.pop_back();
      }
      if (!format::DecodeZones(*zones, decoded.events)) decoded = {.record = format::Damage()};
    }
    batch.records.push_back(std::move(decoded));
  }
  batch.share_read =
      static_cast<double>(reader_.offset()) / static_cast<double>(reader_.size_bytes());
  return batch;
}

}  // namespace hookline::db
