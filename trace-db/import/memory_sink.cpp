#include "import/memory_sink.h"

#include "analysis/heap_chunks.h"

namespace hookline::db {

MemorySink::MemorySink(const Connection& connection, ThreadTable& threads, StackTable& stacks)
    : threads_(threads),
      stacks_(stacks),
      insert_usage_(connection, "INSERT INTO process_usage VALUES (?, ?, ?, ?, ?, ?, ?)"),
      insert_zone_stack_(connection, "INSERT INTO note VALUES ('zone_stack', ?, ?, '', ?, ?, '')"),
      insert_message_stack_(connection, "INSERT INTO message_stack VALUES (?, ?, ?, ?)"),
      insert_allocation_stack_(connection, "INSERT INTO allocation_stack VALUES (?, ?, ?, ?, ?)"),
      insert_site_(connection, "REPLACE INTO heap_stack VALUES (?, ?)"),
      insert_chunk_(connection, kInsertHeapChunkSql) {}

void MemorySink::Add(const format::Usages& usages) {
  for (const format::Usage& each : usages.items) {
    insert_usage_.Run(each.process, each.ts_ns, each.duration_ns, each.rss_bytes, each.minor_faults,
                      each.major_faults, each.cpu_ns);
  }
}

void MemorySink::Add(const format::NoteStacks& stacks) {
  for (const auto& [note, stack] : stacks.items) {
    const std::optional<uint32_t> stack_id = stacks_.IdOf(stack);
    if (!stack_id) continue;
    threads_.Admit(note.track);
    if (note.kind == format::NoteKind::kZoneText) {
      insert_zone_stack_.Run(note.track, note.ts_ns, note.key, stack_id);
    } else if (note.kind == format::NoteKind::kMessage) {
      insert_message_stack_.Run(note.track, note.ts_ns, note.text, stack_id);
    } else if (note.kind == format::NoteKind::kAlloc) {
      insert_allocation_stack_.Run(note.name, note.key, note.track, note.ts_ns, stack_id);
    }
  }
}

void MemorySink::Add(const format::HeapSites& sites) {
  for (const format::HeapSite& site : sites.items) {
    insert_site_.Run(site.id, stacks_.IdOf(site.stack));
  }
}

void MemorySink::Add(const format::HeapEvents& events) { InsertHeapChunk(insert_chunk_, events); }

}  // namespace hookline::db
