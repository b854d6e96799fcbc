#pragma once

#include "hookline/format/memory_records.h"
#include "import/stack_table.h"
#include "import/thread_table.h"
#include "sqlite.h"

namespace hookline::db {

// Writes what processes used, heap events as they are, and the call stacks of notes.
class MemorySink {
 public:
  MemorySink(const Connection& connection, ThreadTable& threads, StackTable& stacks);

  void Add(const format::Usages& usages);
  void Add(const format::NoteStacks& stacks);
  void Add(const format::HeapSites& sites);
  void Add(const format::HeapEvents& events);

 private:
  ThreadTable& threads_;
  StackTable& stacks_;
  Statement insert_usage_;
  Statement insert_zone_stack_;
  Statement insert_message_stack_;
  Statement insert_allocation_stack_;
  Statement insert_site_;
  Statement insert_chunk_;
};

}  // namespace hookline::db
