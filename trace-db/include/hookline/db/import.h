#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "hookline/format/records.h"

namespace hookline::db {

// Which calls make frames. `FrameMode::kNone` leaves the choice to the trace.
struct FrameRule {
  format::FrameMode mode = format::FrameMode::kNone;
  std::string selector;
};

// Called often during an import with the share done, 0 to 1. It cancels by throwing.
using Progress = std::function<void(double)>;

struct ImportOptions {
  FrameRule frames;
  bool plain = false;  // Write `zone` as an ordinary table.
  Progress progress;
  // Asked often, on any thread, while the opened `Database` is read. If true, the read throws.
  std::function<bool()> is_cancelled;
};

// Writes `database` whole or not at all. It replaces only a Hookline database or an empty file.
void Import(const std::filesystem::path& trace, const std::filesystem::path& database,
            const ImportOptions& options = {});

}  // namespace hookline::db
