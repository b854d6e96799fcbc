#pragma once

#include <filesystem>
#include <optional>

#include "hookline/format/trace_writer.h"
#include "hookline/recorder/record.h"

namespace hookline::recorder {

// The trace being written, with its ids and totals. A file already at the path is replaced only
// once there is a program to record.
class TraceOutput {
 public:
  explicit TraceOutput(std::filesystem::path path);
  TraceOutput(const TraceOutput&) = delete;
  TraceOutput& operator=(const TraceOutput&) = delete;
  ~TraceOutput();

  // These two give the record its id.
  void AddProcess(format::Process& process);
  void AddTrack(format::Track& track);

  void AddZones(const format::Zones& zones, uint64_t entries);
  void AddLoss(const format::Loss& loss);
  void AddFunctions(const std::vector<format::Function>& functions);

  template <typename Record>
  void Write(const Record& record) {
    writer_.Write(record);
  }

  void Flush();

  [[nodiscard]] const Totals& totals() const { return totals_; }

 private:
  std::filesystem::path path_;
  std::optional<std::filesystem::path> staging_path_;
  format::TraceWriter writer_;
  Totals totals_;
};

}  // namespace hookline::recorder
