#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string_view>

#include "hookline/db/database.h"
#include "hookline/db/scope.h"

namespace hookline::db {

// docs/exports.md says what each holds.
enum class ExportFormat : uint8_t { kPerfetto, kCallgrind, kPprof, kFolded, kCsv };

// By its name in lower case. Throws `Error`, with the choices, for any other.
ExportFormat ExportFormatNamed(std::string_view name);

// A file at `output` appears whole or not at all, and never in place of the input or of another
// capture. `-` is standard output, and a name that ends in `.gz` is compressed.
void Export(const Database& database, const Scope& scope, ExportFormat format,
            const std::filesystem::path& output);

// The same for a format made elsewhere, such as the viewer's page. `fill` gives it in pieces.
using TextSink = std::function<void(std::string_view)>;
void ExportText(const Database& input, const std::filesystem::path& output,
                const std::function<void(const TextSink&)>& fill);

}  // namespace hookline::db
