#include "export/source.h"

#include <algorithm>
#include <utility>

#include "analysis/functions.h"
#include "hookline/support/text.h"
#include "zone/window_reader.h"

namespace hookline::db::exports {

Functions::Functions(const Database& database, Spelling spell)
    : select_(database.connection(), SelectFunctionSql("name, symbol, file, module, line")),
      spell_(spell) {
  known_[core::kOtherPaths].name = spell("(other paths)");
  known_[kDeeperCalls].name = spell("(deeper calls)");
}

const FunctionText& Functions::operator[](uint32_t id) {
  const auto [entry, is_new] = known_.try_emplace(id);
  FunctionText& function = entry->second;
  if (!is_new) return function;
  function.name = spell_("(unnamed)");
  for (select_.Bind(id); select_.Step();) {
    if (!Trim(select_.Bytes(0)).empty()) function.name = spell_(select_.Bytes(0));
    function.symbol = spell_(select_.Bytes(1));
    function.file = spell_(select_.Bytes(2));
    function.module = spell_(select_.Bytes(3));
    function.line = select_.Int(4);
  }
  return function;
}

void ForEachZone(const Database& database, const std::vector<core::Window>& windows,
                 const std::function<void(const core::ZoneColumns&, size_t row)>& visit) {
  WindowReader reader(database.connection());
  ChunkCache earlier(database.connection());
  uint32_t thread_id = 0;
  int64_t last_id = 0;  // On one thread, ids rise in order of entry.
  for (const core::Window& window : windows) {
    if (std::exchange(thread_id, window.thread_id) != window.thread_id) last_id = 0;
    const std::vector<core::OpenCall> open = reader.OpenAt(thread_id, window.from_ts);
    for (const core::OpenCall& call : open) {
      if (call.zone_id <= last_id) continue;
      last_id = call.zone_id;
      const DecodedChunk zones = earlier.ChunkHolding(last_id);
      visit(*zones, last_id - zones->id.front());
    }
    bool has_begun = false;
    reader.ForEachRun(window, [&](const core::ZoneColumns& zones, size_t first, size_t end) {
      // Zones of no length may close a call that ends just as the window begins.
      while (!has_begun && first < end && zones.depth[first] > open.size()) ++first;
      has_begun |= first < end;
      for (size_t row = first; row < end; ++row) visit(zones, row);
      if (first < end) last_id = zones.id[end - 1];
    });
  }
}

void ForEachStack(
    const core::CallTree& tree,
    const std::function<void(std::span<const uint32_t>, size_t, const core::CallNode&)>& visit) {
  constexpr uint32_t kMostLevels = 1000;
  std::vector<uint32_t> stack;
  core::WalkDepthFirst(tree, [&](uint32_t index, uint32_t depth) {
    stack.resize(std::min(depth, kMostLevels));
    if (depth > kMostLevels) stack.push_back(kDeeperCalls);
    stack.push_back(tree[index].function_id);
    visit(stack, std::min(depth, kMostLevels), tree[index]);
    return true;
  });
}

}  // namespace hookline::db::exports
