// https://github.com/google/pprof/blob/main/proto/profile.proto

#include <array>
#include <map>
#include <protozero/pbf_writer.hpp>

#include "analysis/heap.h"
#include "analysis/samples.h"
#include "export/formats.h"
#include "export/source.h"
#include "hookline/support/safe_text.h"

namespace hookline::db::exports {
namespace {

using protozero::pbf_writer;

// The numbers of each message's fields.
struct Profile {
  enum : uint8_t {
    kSampleType = 1,
    kSample,
    kMapping,
    kLocation,
    kFunction,
    kStringTable,
    kTimeNanos = 9,
  };
};
struct ValueType {
  enum : uint8_t { kType = 1, kUnit };
};
struct Sample {
  enum : uint8_t { kLocationId = 1, kValue };
};
struct Mapping {
  enum : uint8_t { kId = 1, kFilename = 5, kHasFunctions = 7, kHasFilenames, kHasLineNumbers };
};
struct Location {
  enum : uint8_t { kId = 1, kMappingId, kLine = 4 };
};
struct Line {
  enum : uint8_t { kFunctionId = 1, kLine };
};
struct Function {
  enum : uint8_t { kId = 1, kName, kSystemName, kFilename, kStartLine };
};

// Repeated fields may come in any order, so each is written as soon as it is known.
class ProfileWriter {
 public:
  ProfileWriter(const Database& database, Output& out)
      : functions_(database, ForTerminal), out_(out) {
    Intern("");
  }

  void AddTime(int64_t unix_time_ns) {
    Emit([&](pbf_writer& profile) { profile.add_int64(Profile::kTimeNanos, unix_time_ns); });
  }

  void AddSampleType(const std::string& type, const std::string& unit) {
    Add(Profile::kSampleType, {{ValueType::kType, Intern(type)}, {ValueType::kUnit, Intern(unit)}});
  }

  void AddSample(std::span<const uint32_t> stack, size_t kept, const core::CallNode& node) {
    stack_.resize(kept);
    for (const uint32_t function_id : stack.subspan(kept))
      stack_.push_back(LocationOf(function_id));
    AddSample(stack_, std::array{node.calls, node.self_dur});
  }

  void AddSample(const StackFrames& stack, std::span<const int64_t> values) {
    std::vector<uint64_t> locations;
    locations.reserve(stack.size());
    for (const StackFrame* frame : stack) {
      locations.push_back(LocationOf(frame->function_id, frame->line));
    }
    AddSample(locations, values);
  }

 private:
  void AddSample(const std::vector<uint64_t>& locations, std::span<const int64_t> values) {
    Emit([&](pbf_writer& profile) {
      pbf_writer sample(profile, Profile::kSample);
      sample.add_packed_uint64(Sample::kLocationId, locations.rbegin(), locations.rend());
      sample.add_packed_int64(Sample::kValue, values.begin(), values.end());
    });
  }

  void Emit(const auto& fill) {
    std::string bytes;
    pbf_writer profile(bytes);
    fill(profile);
    out_.Write(bytes);
  }

  void Add(uint8_t field, std::initializer_list<std::pair<uint8_t, int64_t>> numbers) {
    Emit([&](pbf_writer& profile) {
      pbf_writer message(profile, field);
      for (const auto& [tag, number] : numbers) message.add_int64(tag, number);
    });
  }

  int64_t Intern(const std::string& text) {
    const auto [entry, is_new] = strings_.try_emplace(text, strings_.size());
    if (is_new) Emit([&](pbf_writer& profile) { profile.add_string(Profile::kStringTable, text); });
    return entry->second;
  }

  // It claims to have its symbols, so that pprof does not look for the binary.
  int64_t MappingOf(const std::string& module) {
    const auto [entry, is_new] = mappings_.try_emplace(module, mappings_.size() + 1);
    if (!is_new) return entry->second;
    Add(Profile::kMapping, {{Mapping::kId, entry->second},
                            {Mapping::kFilename, Intern(module)},
                            {Mapping::kHasFunctions, 1},
                            {Mapping::kHasFilenames, 1},
                            {Mapping::kHasLineNumbers, 1}});
    return entry->second;
  }

  int64_t FunctionOf(uint32_t function_id) {
    const auto [entry, is_new] = function_ids_.try_emplace(function_id, function_ids_.size() + 1);
    const int64_t id = entry->second;
    if (!is_new) return id;
    const FunctionText& function = functions_[function_id];
    // pprof rewrites a name that equals its symbol.
    const std::string symbol = function.symbol == function.name ? "" : function.symbol;
    Add(Profile::kFunction, {{Function::kId, id},
                             {Function::kName, Intern(function.name)},
                             {Function::kSystemName, Intern(symbol)},
                             {Function::kFilename, Intern(function.file)},
                             {Function::kStartLine, function.line}});
    return id;
  }

  // Line 0 stands for the function's own.
  int64_t LocationOf(uint32_t function_id, int64_t line_number = 0) {
    const auto [entry, is_new] =
        locations_.try_emplace({function_id, line_number}, locations_.size() + 1);
    const int64_t id = entry->second;
    if (!is_new) return id;
    const FunctionText& function = functions_[function_id];
    const int64_t own_function_id = FunctionOf(function_id);
    const int64_t mapping_id = MappingOf(function.module);
    Emit([&](pbf_writer& profile) {
      pbf_writer location(profile, Profile::kLocation);
      location.add_int64(Location::kId, id);
      location.add_int64(Location::kMappingId, mapping_id);
      pbf_writer line(location, Location::kLine);
      line.add_int64(Line::kFunctionId, own_function_id);
      line.add_int64(Line::kLine, line_number != 0 ? line_number : function.line);
    });
    return id;
  }

  Functions functions_;
  Output& out_;
  std::vector<uint64_t> stack_;  // Of locations.
  std::unordered_map<std::string, int64_t> strings_;
  std::unordered_map<std::string, int64_t> mappings_;
  std::unordered_map<uint32_t, int64_t> function_ids_;
  std::map<std::pair<uint32_t, int64_t>, int64_t> locations_;
};

// With the types of Go's own heap profiles.
void AddHeap(const Database& database, const Scope& scope, HeapMeasure measure,
             ProfileWriter& writer) {
  const HeapMeasure in_use = measure == &HeapSums::allocated ? &HeapSums::live : measure;
  writer.AddSampleType("alloc_objects", "count");
  writer.AddSampleType("alloc_space", "bytes");
  writer.AddSampleType("inuse_objects", "count");
  writer.AddSampleType("inuse_space", "bytes");
  StackReader reader(database.connection());
  for (const auto& [stack_id, sums] : HeapOf(database, scope)) {
    const std::array values = {sums.allocated.blocks, sums.allocated.bytes, (sums.*in_use).blocks,
                               (sums.*in_use).bytes};
    if (values != decltype(values){}) writer.AddSample(reader.FramesOf(stack_id), values);
  }
}

}  // namespace

void WritePprof(const Database& database, const Scope& scope, Output& out) {
  ProfileWriter writer(database, out);
  writer.AddTime(database.connection().QueryInt("SELECT unix_time_ns FROM capture").value_or(0));
  const SampleKind kind(scope.samples.empty() ? "wall" : scope.samples);
  if (const HeapMeasure measure = HeapMeasureNamed(kind.name())) {
    return AddHeap(database, scope, measure, writer);
  }
  const core::CallTree tree = CallTreeOf(database, scope);
  writer.AddSampleType(scope.samples.empty() ? "calls" : "samples", "count");
  // pprof shows the last by default.
  writer.AddSampleType(ForTerminal(kind.name()), kind.is_time() ? "nanoseconds" : "count");
  ForEachStack(tree, [&writer](auto stack, size_t kept, const auto& node) {
    writer.AddSample(stack, kept, node);
  });
}

}  // namespace hookline::db::exports
