#include "analysis/function_catalog.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/functions.h"

namespace hookline::db {

FunctionCatalog::FunctionCatalog(const Connection& connection)
    : select_key_(connection, fmt::format("SELECT {}, id FROM function WHERE id >= ? ORDER BY id",
                                          kFunctionKeyColumns)),
      select_named_(connection, "SELECT 1 FROM function WHERE name = ?"),
      select_off_(connection, "SELECT 1 FROM function WHERE name = ? AND was_off"),
      were_any_off_(connection.QueryInt("SELECT 1 FROM function WHERE was_off").has_value()) {}

std::shared_ptr<const core::FunctionKeys> FunctionCatalog::KeysOf(const core::CallTree& tree) {
  std::vector<uint32_t> ids;
  for (const core::CallNode& node : tree) {
    if (node.function_id != core::kOtherPaths && !keys_->contains(node.function_id)) {
      ids.push_back(node.function_id);
    }
  }
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  keys_->reserve(keys_->size() + ids.size());
  presences_.reserve(presences_.size() + ids.size());
  Statement& row = select_key_;
  for (int64_t last_id = -1; const uint32_t id : ids) {
    // The very next row is far cheaper than a search.
    if (!(id == last_id + 1 ? row : row.Bind(id)).Step()) break;
    last_id = row.Int(3) == id ? int64_t{id} : -1;
    if (last_id < 0) continue;
    const core::FunctionKey& key = keys_->emplace(id, FunctionKeyOf(row)).first->second;
    presences_.try_emplace(key.name, were_any_off_ ? Presence::kNotYetKnown : Presence::kAlwaysOn);
  }
  row.Bind();
  return keys_;
}

FunctionCatalog::Presence FunctionCatalog::PresenceOf(std::string_view name) {
  const auto has_row = [name](Statement& select) {
    const bool found = select.Bind(name).Step();
    select.Bind();
    return found;
  };
  auto entry = presences_.find(name);
  if (entry == presences_.end()) {
    const Presence presence = has_row(select_named_) ? Presence::kNotYetKnown : Presence::kAbsent;
    entry = presences_.try_emplace(other_names_.emplace_back(name), presence).first;
  }
  if (entry->second == Presence::kNotYetKnown) {
    entry.value() =
        were_any_off_ && has_row(select_off_) ? Presence::kSometimesOff : Presence::kAlwaysOn;
  }
  return entry->second;
}

}  // namespace hookline::db
