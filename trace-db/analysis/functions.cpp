#include "analysis/functions.h"

#include "hookline/core/call_tree.h"
#include "hookline/selector/advice.h"
#include "hookline/support/error.h"

namespace hookline::db {

std::vector<uint32_t> FunctionsMatching(const Connection& connection,
                                        const std::string& selector_text) {
  const Selector selector(selector_text);
  std::vector<uint32_t> ids;
  for (Statement row(connection, "SELECT id, name, file, module, groups FROM function ORDER BY id");
       row.Step();) {
    if (selector.Matches(row.Text(1), row.Text(2), row.Text(3), row.Bytes(4))) {
      ids.push_back(row.Int(0));
    }
  }
  if (!ids.empty()) return ids;
  const std::vector names = connection.QueryTexts("SELECT DISTINCT name FROM function");
  throw Error(WhyNoMatch(selector, std::vector<std::string_view>(names.begin(), names.end())));
}

// Without the file's folder, which differs between two checkouts.
core::FunctionKey FunctionKeyOf(const Statement& row) {
  const std::string_view file = row.Bytes(2);
  return {row.Text(0), fmt::format("{}@{}", row.Bytes(1), file.substr(file.rfind('/') + 1))};
}

std::vector<uint32_t> FunctionsNamed(const Connection& connection, const std::string& name) {
  std::vector<uint32_t> ids;
  for (Statement row = connection.Query("SELECT id FROM function WHERE name = ? ORDER BY id", name);
       row.Step();) {
    ids.push_back(row.Int(0));
  }
  return ids;
}

const std::string& FunctionNames::operator()(uint32_t function_id) {
  const auto [entry, is_new] = names_.try_emplace(function_id);
  if (!is_new) return entry->second;
  if (function_id == core::kOtherPaths) entry->second = "(other paths)";
  for (select_.Bind(function_id); select_.Step();) entry->second = select_.Text(0);
  return entry->second;
}

}  // namespace hookline::db
