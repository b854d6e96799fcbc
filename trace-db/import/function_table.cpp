#include "import/function_table.h"

#include <new>

#include "hookline/support/error.h"

namespace hookline::db {

FunctionTable::FunctionTable(const Connection& connection)
    : connection_(connection),
      insert_(connection,
              "REPLACE INTO function VALUES (?, ?, ?, ?, ?, ?, nullif(?, ''), nullif(?, 0), ?, 0)"),
      insert_placeholder_(connection, R"(
        INSERT OR IGNORE INTO function (id, name) VALUES (?1, '(unknown function ' || ?1 || ')'))"),
      select_(connection, "SELECT name, file, module, groups FROM function WHERE id = ?"),
      slots_(static_cast<uint32_t*>(std::calloc(format::kMaxFunctions + 1, sizeof(uint32_t))),
             std::free) {
  if (!slots_) throw std::bad_alloc();
  ids_.reserve(kMaxCalledFunctions);
  marks_frames_.reserve(kMaxCalledFunctions);
}

void FunctionTable::Add(const format::Functions& record) {
  for (const format::Function& function : record.functions) {
    insert_.Run(function.id, function.name, function.symbol, function.file, function.line,
                function.module, function.groups, function.rgb, function.has_unguarded_copies);
  }
}

void FunctionTable::Add(const format::Switch& record) {
  for (const format::FunctionId id : record.functions) {
    switches_.Add(id, record.process, record.ts_ns, record.enabled, record.by_budget);
  }
}

void FunctionTable::Finish(int64_t capture_end_ns) {
  switches_.Flush();
  // Switching everything off is how a capture stops, which misses no call.
  Statement(connection_, R"(
    UPDATE function SET was_off = 1 
    WHERE id IN (SELECT function_id FROM function_switch WHERE NOT enabled AND ts < ?))")
      .Run(capture_end_ns);
}

uint32_t FunctionTable::AssignSlot(format::FunctionId id) {
  if (ids_.size() == kMaxCalledFunctions) {
    Fail("the trace calls more than {} different functions; record fewer, with --enable",
         kMaxCalledFunctions - 1);
  }
  insert_placeholder_.Run(id);
  bool marks_frames = false;
  for (select_.Bind(id); frame_selector_ && select_.Step();) {
    marks_frames = frame_selector_->Matches(select_.Text(0), select_.Text(1), select_.Text(2),
                                            select_.Text(3));
  }
  marks_frames_.push_back(marks_frames ? 1 : 0);
  ids_.push_back(id);
  return slots_.get()[id] = ids_.size() - 1;
}

}  // namespace hookline::db
