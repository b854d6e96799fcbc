#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "chrome/event_reader.h"
#include "hookline/format/trace_writer.h"

namespace hookline::db::chrome {

// Gives ids to the processes, threads and names of zones that events mention.
class Catalog {
 public:
  explicit Catalog(std::string shown_path) : shown_path_(std::move(shown_path)) {}

  format::Process& ProcessOf(const Event& event);
  format::Track& TrackOf(const Event& event);
  format::FunctionId FunctionOf(const Event& event);
  // 0 if no zone has had that name.
  [[nodiscard]] format::FunctionId KnownFunction(const Event& event) const;

  // Takes a metadata event.
  void Rename(const Event& event);

  void WriteTo(format::TraceWriter& writer) const;

 private:
  // Throws once the catalog, which is all that a conversion holds in memory, is too large.
  void Reserve(size_t text_bytes);

  std::string shown_path_;
  size_t bytes_ = 0;
  std::map<std::string, format::Process> processes_;
  std::map<std::pair<format::ProcessId, std::string>, format::Track> tracks_;
  struct Name {
    format::FunctionId id;
    std::string categories;
  };
  std::unordered_map<std::string, Name> functions_;
};

}  // namespace hookline::db::chrome
