#include "flight_ring.h"

#include <algorithm>
#include <array>
#include <utility>

#include "hookline/format/zone_stream.h"
#include "tick_clock.h"

namespace hookline::recorder {
namespace {

constexpr size_t kMaxBytes = size_t{32} << 20;
constexpr size_t kMaxKernelBytes = size_t{12} << 20;

template <typename... Visitors>
struct Overloaded : Visitors... {
  using Visitors::operator()...;
};
template <typename... Visitors>
Overloaded(Visitors...) -> Overloaded<Visitors...>;

// The rows that it becomes other than zones, and their size in memory.
std::pair<size_t, size_t> ItemsOf(const format::Record& record) {
  return std::visit(
      []<typename Block>(const Block& block) -> std::pair<size_t, size_t> {
        const auto* list = format::ListOf(block);
        if (list == nullptr || std::is_same_v<Block, format::Zones>) return {0, 0};
        return {std::is_same_v<Block, format::Switch> ? 0 : list->size(),
                list->size() * sizeof list->front()};
      },
      record);
}

size_t BytesOf(const format::Record& record) {
  std::string bytes;
  std::visit(Overloaded{[](const format::Damage&) {},
                        [&](const auto& block) { format::Serialize(block, bytes); }},
             record);
  return sizeof record + ItemsOf(record).second + bytes.size();
}

uint64_t ZonesOf(const format::Record& record) {
  constexpr uint64_t kZonesPerItem = 50;
  if (const auto* zones = std::get_if<format::Zones>(&record)) return zones->event_count / 2;
  if (const auto* heap = std::get_if<format::HeapEvents>(&record)) return heap->event_count;
  return ItemsOf(record).first * kZonesPerItem;
}

// Cuts off what lies before this time.
template <typename Block>
Block ItemsFrom(Block block, int64_t from_ns) {
  std::erase_if(block.items, [&](auto& item) { return item.ts_ns + item.duration_ns < from_ns; });
  for (auto& item : block.items) {
    item.duration_ns -= std::max<int64_t>(0, from_ns - item.ts_ns);
    item.ts_ns = std::max(item.ts_ns, from_ns);
  }
  return block;
}

}  // namespace

void FlightRing::Add(format::Record record) {
  if (auto* capture = std::get_if<format::Capture>(&record)) {
    capture_ = *capture;
  } else if (auto* functions = std::get_if<format::Functions>(&record)) {
    for (const format::Function& function : functions->functions) {
      if (function.id >= was_on_.size()) was_on_.resize(function.id + 1, true);
    }
    functions_.push_back(std::make_shared<const format::Functions>(std::move(*functions)));
  } else if (std::holds_alternative<format::Locations>(record) ||
             std::holds_alternative<format::HeapSites>(record) ||
             std::holds_alternative<format::ProbeCosts>(record) ||
             std::holds_alternative<format::Disassembly>(record)) {
    code_.push_back(std::make_shared<const format::Record>(std::move(record)));
  } else if (auto* process = std::get_if<format::Process>(&record)) {
    processes_[process->id].record = *process;
  } else if (auto* track = std::get_if<format::Track>(&record)) {
    tracks_[track->id].record = *track;
  } else {
    if (auto* zones = std::get_if<format::Zones>(&record)) {
      zones->codes.shrink_to_fit();
      zones->deltas.shrink_to_fit();
    }
    const size_t bytes = BytesOf(record);
    const uint64_t zones = ZonesOf(record);
    const bool is_kernels = std::holds_alternative<format::Samples>(record) ||
                            std::holds_alternative<format::Usages>(record) ||
                            std::holds_alternative<format::ThreadStates>(record);
    (is_kernels ? kernel_bytes_ : bytes_) += bytes;
    (is_kernels ? kernel_zones_ : zones_) += zones;
    (is_kernels ? kernel_entries_ : entries_)
        .push_back(
            {std::make_shared<const format::Record>(std::move(record)), NowNs(), bytes, zones});
  }
}

void FlightRing::NoteEnded(const format::Track& track) { tracks_[track.id].ended_ns = NowNs(); }

void FlightRing::NoteEnded(const format::Process& process) {
  processes_[process.id].ended_ns = NowNs();
}

void FlightRing::KeepFrom(int64_t from_ns) {
  from_ns_ = std::max(from_ns_, from_ns);
  for (; !entries_.empty(); entries_.pop_front()) {
    const Entry& oldest = entries_.front();
    if (oldest.added_ns >= from_ns_ && bytes_ <= kMaxBytes && zones_ <= most_zones_) break;
    from_ns_ = std::max(from_ns_, oldest.added_ns + 1);
    bytes_ -= oldest.bytes;
    zones_ -= oldest.zones;
    if (const auto* heap = std::get_if<format::HeapEvents>(oldest.record.get())) {
      heap_past_.Absorb(*heap);
    }
    if (const auto* change = std::get_if<format::Switch>(oldest.record.get())) {
      for (const format::FunctionId id : change->functions) was_on_[id] = change->enabled;
    }
  }
  for (; !kernel_entries_.empty(); kernel_entries_.pop_front()) {
    const Entry& oldest = kernel_entries_.front();
    if (oldest.added_ns >= from_ns_) {
      if (kernel_bytes_ <= kMaxKernelBytes && kernel_zones_ <= most_zones_ / 2) break;
      kernel_from_ns_ = oldest.added_ns;
    }
    kernel_bytes_ -= oldest.bytes;
    kernel_zones_ -= oldest.zones;
  }
  const auto is_past = [this](const auto& entry) { return entry.second.ended_ns < from_ns_; };
  std::erase_if(tracks_, is_past);
  std::erase_if(processes_, is_past);
  heap_past_.KeepOnly(processes_);
}

FlightRing FlightRing::WithOnlyCalledOr(std::vector<bool> is_kept) const {
  is_kept.resize(std::max(is_kept.size(), was_on_.size()));
  format::ZoneEvents events;
  for (const Entry& entry : entries_) {
    const auto* zones = std::get_if<format::Zones>(entry.record.get());
    if (zones == nullptr || !format::DecodeZones(*zones, events)) continue;
    for (const format::OpenZone& open : zones->open_zones) is_kept.at(open.function) = true;
    for (const format::FunctionId code : events.codes) is_kept.at(code) = true;
  }
  FlightRing copy = *this;
  copy.is_kept_ = std::move(is_kept);
  return copy;
}

void FlightRing::WriteKernelEntries(format::TraceWriter& writer, int64_t from_ns) const {
  if (kernel_from_ns_ > from_ns) {
    writer.Write(format::Loss{.ts_ns = from_ns,
                              .duration_ns = kernel_from_ns_ - from_ns,
                              .reason = format::LossReason::kKernelPaused});
  }
  for (const Entry& entry : kernel_entries_) {
    if (const auto* samples = std::get_if<format::Samples>(entry.record.get())) {
      writer.Write(ItemsFrom(*samples, from_ns));
    } else if (const auto* usages = std::get_if<format::Usages>(entry.record.get())) {
      format::Usages block = *usages;
      std::erase_if(block.items, [&](const auto& item) { return item.ts_ns < from_ns; });
      writer.Write(block);
    } else {
      writer.Write(ItemsFrom(std::get<format::ThreadStates>(*entry.record), from_ns));
    }
  }
}

void FlightRing::WriteTo(format::TraceWriter& writer, int64_t end_ns) const {
  format::Capture capture = capture_;
  const int64_t from_ns = std::max(from_ns_, capture.start_ns);
  capture.is_excerpt = from_ns != capture.start_ns;
  capture.unix_time_ns += from_ns - std::exchange(capture.start_ns, from_ns);
  writer.Write(capture);
  for (const auto& [id, process] : processes_) writer.Write(process.record);
  for (const auto& [id, track] : tracks_) writer.Write(track.record);
  for (const auto& block : functions_) {
    format::Functions kept;
    std::ranges::copy_if(block->functions, std::back_inserter(kept.functions),
                         [this](const format::Function& function) { return IsKept(function.id); });
    writer.Write(kept);
  }

  // Every process follows the same selection, so one state serves them all.
  std::array<format::Switch, 2> states = {format::Switch{.ts_ns = from_ns},
                                          format::Switch{.ts_ns = from_ns, .enabled = true}};
  for (format::FunctionId id = 1; capture.is_excerpt && id < was_on_.size(); ++id) {
    if (IsKept(id)) states[was_on_[id] ? 1 : 0].functions.push_back(id);
  }
  for (format::Switch& state : states) {
    if (state.functions.empty() || processes_.empty()) continue;
    state.process = processes_.begin()->first;
    writer.Write(state);
  }

  for (const auto& block : code_) {
    if (const auto* locations = std::get_if<format::Locations>(block.get()))
      writer.Write(*locations);
    if (const auto* listing = std::get_if<format::Disassembly>(block.get())) writer.Write(*listing);
    if (const auto* sites = std::get_if<format::HeapSites>(block.get())) writer.Write(*sites);
    if (const auto* costs = std::get_if<format::ProbeCosts>(block.get())) writer.Write(*costs);
  }
  WriteKernelEntries(writer, from_ns);
  std::vector<const format::HeapEvents*> heaps;
  for (const Entry& entry : entries_) {
    std::visit(
        Overloaded{[](const format::Damage&) {},
                   [&](const format::HeapEvents& block) { heaps.push_back(&block); },
                   [&](format::NoteStacks block) {
                     std::erase_if(block.items,
                                   [&](const auto& item) { return item.note.ts_ns < from_ns; });
                     writer.Write(block);
                   },
                   [&](const format::Zones& zones) {
                     if (zones.base_ns > from_ns) return writer.Write(zones);
                     if (auto rest = format::ZonesFrom(zones, from_ns)) writer.Write(*rest);
                   },
                   [&](format::Notes block) {
                     std::erase_if(block.notes,
                                   [&](const format::Note& note) { return note.ts_ns < from_ns; });
                     writer.Write(block);
                   },
                   [&](format::Switch change) {
                     std::erase_if(change.functions, [this](auto id) { return !IsKept(id); });
                     writer.Write(change);
                   },
                   [&](const auto& record) { writer.Write(record); }},
        *entry.record);
  }
  heap_past_.WriteWith(heaps, from_ns, writer);
  writer.Write(format::CaptureEnd{.ts_ns = end_ns});
  writer.Flush();
}

}  // namespace hookline::recorder
