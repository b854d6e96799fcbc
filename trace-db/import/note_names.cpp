#include "import/note_names.h"

namespace hookline::db {
namespace {

constexpr size_t kMostInMemory = 1024;

}  // namespace

NoteNames::NoteNames(const Connection& connection)
    : connection_(connection),
      upsert_(connection, R"(
        INSERT INTO note_name VALUES (NULL, ?1, ?2)
        ON CONFLICT (name) DO UPDATE SET frames = frames + ?2 RETURNING id)"),
      select_(connection, "SELECT name FROM note_name WHERE id = ?") {}

uint32_t NoteNames::IdOf(const std::string& name, bool begins_frame) {
  if (entries_.size() == kMostInMemory) Forget();
  const auto [entry, is_new] = entries_.try_emplace(name);
  if (is_new) {
    for (upsert_.Bind(name, 0); upsert_.Step();) entry.value().id = upsert_.Int(0);
  }
  if (begins_frame) ++entry.value().new_frames;
  return entry->second.id;
}

void NoteNames::Forget() {
  for (const auto& [name, entry] : entries_) {
    for (upsert_.Bind(name, entry.new_frames); entry.new_frames != 0 && upsert_.Step();) {
    }
  }
  entries_.clear();
}

const std::string& NoteNames::NameOf(uint32_t id) {
  if (names_.size() == kMostInMemory) names_.clear();
  const auto [entry, is_new] = names_.try_emplace(id);
  if (!is_new) return entry->second;
  for (select_.Bind(id); select_.Step();) entry.value() = select_.Text(0);
  return entry->second;
}

std::optional<std::string> NoteNames::ChooseFrameName(const std::optional<Selector>& selector) {
  Forget();
  Statement names(connection_,
                  "SELECT name FROM note_name WHERE frames > 0 ORDER BY frames DESC, name");
  while (names.Step()) {
    if (!selector || selector->Matches(names.Text(0), "", "", "")) return names.Text(0);
  }
  return std::nullopt;
}

}  // namespace hookline::db
