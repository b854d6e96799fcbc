#include "analysis/functions.h"

#include <set>

#include "hookline/core/call_tree.h"
#include "hookline/db/no_match.h"
#include "hookline/selector/advice.h"

namespace hookline::db {

std::string FunctionRowsSql(bool of_samples) {
  if (!of_samples) return "function";
  return fmt::format(
      "(SELECT id + {} AS id, id AS own_id, name, symbol, file, module, NULL AS line, NULL AS "
      "groups FROM stack_function)",
      kStackFunction);
}

std::string SelectFunctionSql(std::string_view columns) {
  return fmt::format(
      "SELECT {0} FROM main.function WHERE id = ?1 UNION ALL SELECT {0} FROM {1} WHERE own_id = ?1 "
      "- {2}",
      columns, FunctionRowsSql(/*of_samples=*/true), kStackFunction);
}

std::string WhyNoFunction(const Connection& connection, const Selector& selector, bool of_samples) {
  std::set<std::string> names;
  for (Statement row(connection,
                     "SELECT name, file, module, groups FROM " + FunctionRowsSql(of_samples));
       row.Step();) {
    for (const std::string_view name :
         CandidatesFor(selector, row.Bytes(0), row.Bytes(1), row.Bytes(2), row.Bytes(3))) {
      names.emplace(name);
    }
  }
  return WhyNoMatch(selector, std::vector<std::string_view>(names.begin(), names.end()));
}

std::vector<uint32_t> FunctionsMatching(const Connection& connection,
                                        const std::string& selector_text, bool of_samples) {
  const std::string rows = FunctionRowsSql(of_samples);
  const Selector selector(selector_text);
  std::vector<uint32_t> ids;
  for (Statement row(connection,
                     "SELECT id, name, file, module, groups FROM " + rows + " ORDER BY id");
       row.Step();) {
    if (selector.Matches(row.Text(1), row.Text(2), row.Text(3), row.Bytes(4))) {
      ids.push_back(row.Int(0));
    }
  }
  if (!ids.empty()) return ids;
  throw NoMatch(WhyNoFunction(connection, selector, of_samples));
}

// Without the file's folder, which differs between two checkouts.
core::FunctionKey FunctionKeyOf(const Statement& row) {
  const std::string_view file = row.Bytes(2);
  return {row.Text(0), row.Text(1).append("@").append(file.substr(file.rfind('/') + 1))};
}

std::vector<uint32_t> FunctionsNamed(const Connection& connection, const std::string& name,
                                     bool of_samples) {
  std::vector<uint32_t> ids;
  for (Statement row = connection.Query(
           "SELECT id FROM " + FunctionRowsSql(of_samples) + " WHERE name = ? ORDER BY id", name);
       row.Step();) {
    ids.push_back(row.Int(0));
  }
  return ids;
}

std::string ThreadLabel(const Connection& connection, int64_t thread_id) {
  Statement row = connection.Query(
      "SELECT name || coalesce(' (' || tid || ')', '') FROM thread WHERE id = ?", thread_id);
  return row.Step() ? row.Text(0) : "";
}

const std::string& FunctionNames::operator()(uint32_t function_id) {
  const auto [entry, is_new] = names_.try_emplace(function_id);
  if (!is_new) return entry->second;
  if (function_id == core::kOtherPaths) entry->second = "(other paths)";
  if (function_id == kStackFunction) entry->second = "(unknown)";
  for (select_.Bind(function_id); select_.Step();) entry->second = select_.Text(0);
  return entry->second;
}

}  // namespace hookline::db
