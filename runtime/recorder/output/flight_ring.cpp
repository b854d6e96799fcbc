#include "output/flight_ring.h"

#include <algorithm>
#include <array>
#include <utility>

#include "events/tick_clock.h"
#include "hookline/format/zone_stream.h"

namespace hookline::recorder {
namespace {

constexpr size_t kMaxBytes = size_t{32} << 20;
constexpr size_t kMaxKernelBytes = size_t{12} << 20;

// `visit` gets the block and its rule. The recorder makes no `Damage`.
template <typename Visit>
void WithRule(const format::Record& record, Visit visit) {
  std::visit(
      [&]<typename Block>(const Block& block) {
        if constexpr (!std::is_same_v<Block, format::Damage>) visit(block, RingRule<Block>());
      },
      record);
}

size_t BytesInMemory(const auto& block) {
  std::string bytes;
  format::Serialize(block, bytes);
  const auto* list = format::ListOf(block);
  return sizeof(format::Record) + bytes.size() +
         (list != nullptr ? list->size() * sizeof list->front() : 0);
}

}  // namespace

void FlightRing::Queue::Push(Entry entry) {
  bytes += entry.bytes;
  zones += entry.zones;
  entries.push_back(std::move(entry));
}

void FlightRing::Queue::Pop() {
  bytes -= entries.front().bytes;
  zones -= entries.front().zones;
  entries.pop_front();
}

void FlightRing::Add(const format::Functions& block) {
  for (const format::Function& function : block.functions) {
    if (function.id >= was_on_.size()) was_on_.resize(function.id + 1, true);
  }
  functions_.push_back(std::make_shared<const format::Functions>(block));
}

void FlightRing::Add(format::Record record) {
  const auto kept = std::make_shared<const format::Record>(std::move(record));
  WithRule(*kept, [&]<typename Rule>(const auto& block, Rule /*rule*/) {
    Queue& queue = Rule::kShelf == Shelf::kLasting  ? lasting_
                   : Rule::kShelf == Shelf::kKernel ? kernel_
                                                    : recent_;
    queue.Push({kept, NowNs(), BytesInMemory(block), Rule::ZonesIn(block)});
  });
}

void FlightRing::NoteEnded(const format::Track& track) { tracks_[track.id].ended_ns = NowNs(); }

void FlightRing::NoteEnded(const format::Process& process) {
  processes_[process.id].ended_ns = NowNs();
}

void FlightRing::KeepFrom(int64_t from_ns) {
  from_ns_ = std::max(from_ns_, from_ns);
  for (; !recent_.entries.empty(); recent_.Pop()) {
    const Entry& oldest = recent_.entries.front();
    if (oldest.added_ns >= from_ns_ && recent_.bytes <= kMaxBytes && recent_.zones <= most_zones_)
      break;
    from_ns_ = std::max(from_ns_, oldest.added_ns + 1);
    if (const auto* heap = std::get_if<format::HeapEvents>(oldest.record.get())) {
      heap_past_.Absorb(*heap);
    }
    if (const auto* change = std::get_if<format::Switch>(oldest.record.get())) {
      for (const format::FunctionId id : change->functions) was_on_[id] = change->enabled;
    }
  }
  for (; !kernel_.entries.empty(); kernel_.Pop()) {
    const Entry& oldest = kernel_.entries.front();
    if (oldest.added_ns >= from_ns_) {
      if (kernel_.bytes <= kMaxKernelBytes && kernel_.zones <= most_zones_ / 2) break;
      kernel_from_ns_ = oldest.added_ns;
    }
  }
  const auto is_past = [this](const auto& entry) { return entry.second.ended_ns < from_ns_; };
  std::erase_if(tracks_, is_past);
  std::erase_if(processes_, is_past);
  heap_past_.KeepOnly(processes_);
}

FlightRing FlightRing::WithOnlyCalledOr(std::vector<bool> is_kept) const {
  is_kept.resize(std::max(is_kept.size(), was_on_.size()));
  format::ZoneEvents events;
  for (const Entry& entry : recent_.entries) {
    const auto* zones = std::get_if<format::Zones>(entry.record.get());
    if (zones == nullptr || !format::DecodeZones(*zones, events)) continue;
    for (const format::OpenZone& open : zones->open_zones) is_kept.at(open.function) = true;
    for (const format::FunctionId code : events.codes) is_kept.at(code) = true;
  }
  FlightRing copy = *this;
  copy.is_kept_ = std::move(is_kept);
  return copy;
}

void FlightRing::WriteNames(format::TraceWriter& writer, const Excerpt& excerpt,
                            bool is_excerpt) const {
  const int64_t from_ns = excerpt.from_ns;
  for (const auto& [id, process] : processes_) writer.Write(process.record);
  for (const auto& [id, track] : tracks_) writer.Write(track.record);
  for (const auto& block : functions_) {
    format::Functions kept;
    std::ranges::copy_if(
        block->functions, std::back_inserter(kept.functions),
        [&](const format::Function& function) { return excerpt.Has(function.id); });
    writer.Write(kept);
  }

  // Every process follows the same selection, so one state serves them all.
  std::array<format::Switch, 2> states = {format::Switch{.ts_ns = from_ns},
                                          format::Switch{.ts_ns = from_ns, .enabled = true}};
  for (format::FunctionId id = 1; is_excerpt && id < was_on_.size(); ++id) {
    if (excerpt.Has(id)) states[was_on_[id] ? 1 : 0].functions.push_back(id);
  }
  for (format::Switch& state : states) {
    if (state.functions.empty() || processes_.empty()) continue;
    state.process = processes_.begin()->first;
    writer.Write(state);
  }
}

void FlightRing::WriteTo(format::TraceWriter& writer, int64_t end_ns) const {
  format::Capture capture = capture_;
  const int64_t from_ns = std::max(from_ns_, capture.start_ns);
  capture.is_excerpt = from_ns != capture.start_ns;
  capture.unix_time_ns += from_ns - std::exchange(capture.start_ns, from_ns);
  writer.Write(capture);
  const Excerpt excerpt = {from_ns, is_kept_};
  WriteNames(writer, excerpt, capture.is_excerpt);
  if (kernel_from_ns_ > from_ns) {
    writer.Write(format::Loss{.ts_ns = from_ns,
                              .duration_ns = kernel_from_ns_ - from_ns,
                              .reason = format::LossReason::kKernelPaused});
  }
  std::vector<const format::HeapEvents*> heaps;
  for (const Queue* queue : {&lasting_, &kernel_, &recent_}) {
    for (const Entry& entry : queue->entries) {
      if (const auto* heap = std::get_if<format::HeapEvents>(entry.record.get()))
        heaps.push_back(heap);
      WithRule(*entry.record, [&]<typename Rule>(auto block, Rule /*rule*/) {
        if (Rule::Trim(block, excerpt)) writer.Write(block);
      });
    }
  }
  heap_past_.WriteWith(heaps, from_ns, writer);
  writer.Write(format::CaptureEnd{.ts_ns = end_ns});
  writer.Flush();
}

}  // namespace hookline::recorder
