#include "import/stack_table.h"

#include <utility>

namespace hookline::db {

StackTable::StackTable(const Connection& connection)
    : select_function_(connection,
                       "SELECT id FROM stack_function_key WHERE module = ? AND name = ?"),
      insert_function_key_(connection, "INSERT INTO stack_function_key VALUES (?, ?, ?)"),
      insert_function_(connection, R"(
        INSERT INTO stack_function VALUES (?, ?, nullif(?, ''), nullif(?, ''), nullif(?, '')))"),
      insert_location_(connection,
                       "REPLACE INTO location VALUES (?, ?, nullif(?, ''), nullif(?, 0), ?, ?)"),
      insert_instruction_(connection,
                          "INSERT INTO instruction VALUES (?, ?, ?, nullif(?, ''), nullif(?, 0))"),
      rows_(connection, "stack") {}

int64_t StackTable::FunctionId(const std::string& module, const format::SourceFrame& frame) {
  // Cut, since a location may have any number of frames and each would repeat it.
  const std::string_view path = std::string_view(module).substr(0, 512);
  if (select_function_.Bind(path, frame.name).Step()) return select_function_.Int(0);
  insert_function_key_.Run(path, frame.name, ++last_function_id_);
  insert_function_.Run(last_function_id_, frame.name, frame.symbol, frame.file, path);
  return last_function_id_;
}

void StackTable::Add(const format::Locations& locations) {
  for (const format::Location& location : locations.items) {
    std::optional<int64_t> outer_id;
    for (const format::SourceFrame& frame : location.frames) {
      const int64_t id =
          &frame == &location.frames.back() ? location.id : ++last_outer_location_id_;
      insert_location_.Run(id, FunctionId(location.module, frame), frame.file, frame.line,
                           location.address, std::exchange(outer_id, id));
    }
  }
}

void StackTable::Add(const format::Disassembly& listing) {
  const int64_t function_id = FunctionId(listing.module, {.name = listing.name});
  for (const format::Instruction& each : listing.items) {
    insert_instruction_.Run(function_id, each.address, each.text, each.file, each.line);
  }
}

std::optional<uint32_t> StackTable::IdOf(const std::vector<format::LocationId>& stack) {
  // Forgetting them costs only that a path gets a second row.
  constexpr size_t kMostRemembered = 500'000;
  if (stacks_.size() > kMostRemembered) stacks_.clear();
  uint32_t id = 0;
  for (const format::LocationId location : stack) {
    const auto [entry, is_new] =
        stacks_.try_emplace((uint64_t{id} << 32) | location, last_stack_id_ + 1);
    if (is_new) {
      rows_.Add(++last_stack_id_, OrNull(id), location);
    }
    id = entry->second;
  }
  return OrNull(id);
}

}  // namespace hookline::db
