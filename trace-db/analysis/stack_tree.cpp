#include "analysis/stack_tree.h"

#include <fmt/format.h>

#include <algorithm>

#include "hookline/format/system_records.h"
#include "hookline/support/system_path.h"

namespace hookline::db {

bool StackFrame::IsSystem() const {
  const auto is_system = [](std::string_view path) {
    return IsSystemPath(path) || path.starts_with('[');  // Such as `[vdso]`.
  };
  return module.empty() || name == format::kHookFunction || is_system(module) || is_system(file);
}

std::string StackFrame::Describe() const {
  const auto base_name = [](std::string_view path) { return path.substr(path.rfind('/') + 1); };
  if (line != 0 && !IsSystem()) return fmt::format("{} ({}:{})", name, base_name(file), line);
  return name.starts_with('(') && name.ends_with(')')
             ? name
             : fmt::format("{} ({})", name, base_name(module));
}

StackReader::StackReader(const Connection& connection)
    : select_stack_(connection, "SELECT parent_id, location_id FROM stack WHERE id = ?"),
      select_location_(connection, R"(
        SELECT function_id, name, module, l.file, line, address, inlined_at_id
        FROM location l JOIN stack_function f ON f.id = function_id WHERE l.id = ?)") {}

const std::vector<StackFrame>& StackReader::FramesAt(int64_t location_id) {
  constexpr size_t kMostInlined = 256;
  std::vector<StackFrame>& frames = locations_[location_id];
  if (!frames.empty()) return frames;
  for (Statement& row = select_location_;
       location_id != 0 && frames.size() < kMostInlined && row.Bind(location_id).Step();) {
    location_id = row.Int(6);
    frames.push_back({static_cast<uint32_t>(row.Int(0) % kStackFunction) | kStackFunction,
                      row.Text(1), row.Text(2), row.Text(3), row.Int(4), row.Int(5),
                      location_id != 0});
  }
  if (frames.empty()) frames.push_back({.function_id = kStackFunction, .name = "(unknown)"});
  return frames;
}

StackFrames StackReader::FramesOf(int64_t stack_id) {
  constexpr size_t kMostFrames = 4096;
  StackFrames frames;
  do {
    Node& node = nodes_[stack_id];
    if (node.frames == nullptr) {
      const bool exists = select_stack_.Bind(stack_id).Step();
      node = {exists && select_stack_.Int(0) < stack_id ? select_stack_.Int(0) : 0,
              &FramesAt(exists ? select_stack_.Int(1) : 0)};
    }
    for (const StackFrame& frame : *node.frames) {
      if (frames.empty() || frame.name != format::kHookFunction) frames.push_back(&frame);
    }
    stack_id = node.parent_id;
  } while (stack_id > 0 && frames.size() < kMostFrames);
  std::ranges::reverse(frames);
  return frames;
}

const StackFrame& CallSiteOf(const StackFrames& frames) {
  const auto own = std::find_if(frames.rbegin(), frames.rend(), [](const StackFrame* frame) {
    return !frame->IsSystem() && frame->name != "_start";
  });
  return own != frames.rend() ? **own : *frames.back();
}

core::CallTree StackTreeOf(const Connection& connection, const StackAmounts& amounts) {
  constexpr size_t kMostPaths = size_t{1} << 20;
  core::CallTreeBuilder builder(kMostPaths);
  StackReader reader(connection);
  // In order, so that equal amounts rank alike everywhere.
  std::vector<std::pair<int64_t, StackAmount>> sorted(amounts.begin(), amounts.end());
  std::ranges::sort(sorted, {}, &std::pair<int64_t, StackAmount>::first);
  for (const auto& [stack_id, sum] : sorted) {
    core::CallTreeBuilder::Path path = core::CallTreeBuilder::kRoot;
    for (const StackFrame* frame : reader.FramesOf(stack_id)) {
      path = builder.Child(path, frame->function_id);
      builder.Count(path, 0, sum.amount);
    }
    builder.Count(path, sum.count, 0);
  }
  return builder.Finish();
}

}  // namespace hookline::db
