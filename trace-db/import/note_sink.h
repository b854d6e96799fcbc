#pragma once

#include <optional>
#include <string>

#include "hookline/format/records.h"
#include "hookline/selector/selector.h"
#include "import/thread_table.h"
#include "sqlite.h"

namespace hookline::db {

// Gathers the events of hookline.h, from which derive.sql makes their tables.
class NoteSink {
 public:
  NoteSink(const Connection& connection, ThreadTable& threads);

  void Add(const format::Notes& record);

  // Of the frame names that the program used, and that the selector matches if there is one: the
  // one used most.
  [[nodiscard]] std::optional<std::string> ChooseFrameName(
      const std::optional<Selector>& selector) const;

 private:
  const Connection& connection_;
  ThreadTable& threads_;
  Statement insert_;
};

}  // namespace hookline::db
