#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <optional>
#include <string>

#include "hookline/selector/selector.h"
#include "sqlite.h"

namespace hookline::db {

// Numbers the names in notes, samples and states. There may be millions, so memory holds only the
// latest.
class NoteNames {
 public:
  explicit NoteNames(const Connection& connection);

  uint32_t IdOf(const std::string& name, bool begins_frame = false);
  // Valid until the next call.
  const std::string& NameOf(uint32_t id);

  // Of the frame names that the program used, and that the selector matches if there is one: the
  // one used most.
  std::optional<std::string> ChooseFrameName(const std::optional<Selector>& selector);

 private:
  struct Entry {
    uint32_t id = 0;
    int64_t new_frames = 0;
  };

  void Forget();

  const Connection& connection_;
  Statement upsert_;
  Statement select_;
  tsl::robin_map<std::string, Entry> entries_;
  tsl::robin_map<uint32_t, std::string> names_;
};

}  // namespace hookline::db
