// Reads and writes `heap_chunk`, whose rows are the trace's own blocks.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "hookline/format/heap_stream.h"
#include "sqlite.h"

namespace hookline::db {

inline constexpr const char* kInsertHeapChunkSql =
    "INSERT INTO heap_chunk VALUES (?, ?, ?, ?, ?, ?)";
void InsertHeapChunk(Statement& insert, const format::HeapEvents& block);

std::vector<int64_t> ProcessesWithHeaps(const Connection& connection);

// In order of time.
void ForEachHeapChunk(const Connection& connection, int64_t process_id,
                      const std::function<void(std::span<const format::HeapEvent>)>& visit);

}  // namespace hookline::db
