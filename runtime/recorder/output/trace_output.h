#pragma once

#include <filesystem>
#include <optional>

#include "hookline/format/trace_writer.h"
#include "hookline/recorder/record.h"
#include "output/flight_ring.h"

namespace hookline::recorder {

// The trace being written, with its ids and totals. A file already at the path is replaced only
// once there is a program to record.
class TraceOutput {
 public:
  // With `flight`, blocks go into a ring, and to the file, if there is one, only at `Finish`.
  TraceOutput(std::filesystem::path path, const std::optional<FlightOptions>& flight);
  TraceOutput(const TraceOutput&) = delete;
  TraceOutput& operator=(const TraceOutput&) = delete;
  ~TraceOutput();

  // These two give the record its id, unless it has one.
  void AddProcess(format::Process& process);
  void AddTrack(format::Track& track);
  void CountInstrumented(const format::Process& process);
  void CountInstrumented(const format::Track& /*track*/) { ++totals_.threads; }
  void CountAllocation() { ++totals_.allocations; }

  void AddZones(const format::Zones& zones, uint64_t entries);
  void AddLoss(const format::Loss& loss);
  void AddNote(format::Note note);
  void Add(format::Sample sample);
  void Add(const format::ThreadState& state);
  void AddFunctions(const std::vector<format::Function>& functions);

  template <typename Record>
  void Write(const Record& record) {
    ring_ ? ring_->Add(record) : writer_.Write(record);
  }

  void NoteEnded(const auto& track_or_process) {
    if (ring_) ring_->NoteEnded(track_or_process);
  }

  void Flush();
  void Finish(int64_t end_ns);

  // These three are for the ring. A snapshot is a new numbered file; only the latest few are kept.
  void KeepFrom(int64_t from_ns) { ring_->KeepFrom(from_ns); }
  std::filesystem::path SaveSnapshot();
  [[nodiscard]] const FlightRing& ring() const { return *ring_; }

  [[nodiscard]] bool has_processes() const { return last_process_ != 0; }
  [[nodiscard]] const Totals& totals() const { return totals_; }

 private:
  // Small items gather into blocks.
  template <typename Block, typename Item>
  void Gather(Block& block, Item item);
  template <typename Block>
  void WriteGathered(Block& block);
  void WriteAllGathered();
  void FlushFile();

  std::filesystem::path path_;
  std::optional<std::filesystem::path> staging_path_;
  format::TraceWriter writer_;
  Totals totals_;
  format::ProcessId last_process_ = 0;
  format::TrackId last_track_ = 0;
  std::vector<bool> is_counted_;  // By process, which may have both hooks and probes.
  format::Notes notes_;
  format::Samples samples_;
  format::ThreadStates states_;
  std::optional<FlightRing> ring_;
  std::deque<std::filesystem::path> snapshots_;
  uint64_t snapshot_number_ = 0;
};

}  // namespace hookline::recorder
