// What the page's worker provides: src/engine/instance.ts.
#pragma once

#include <cstddef>

#define HOOKLINE_IMPORT(name) __attribute__((import_module("host"), import_name(name)))
#define HOOKLINE_EXPORT(name) extern "C" __attribute__((export_name(name)))

namespace hookline::engine {

// Files are numbered from 0. A `double` holds any size or offset, and spares JavaScript a BigInt.
HOOKLINE_IMPORT("size") double FileSize(int file);
// Returns how many bytes there were.
HOOKLINE_IMPORT("read") size_t ReadFile(int file, double offset, void* bytes, size_t size);

HOOKLINE_IMPORT("reply") void Reply(const void* bytes, size_t size);
// Ends the request and this instance.
[[noreturn]] HOOKLINE_IMPORT("fail") void Abandon(const char* message, size_t size);

}  // namespace hookline::engine
