#include "hookline/db/export.h"

#include <unistd.h>

#include <array>

#include "export/formats.h"
#include "file_kind.h"
#include "hookline/support/error.h"
#include "hookline/support/pending_file.h"
#include "sqlite.h"

namespace hookline::db {
namespace {

namespace fs = std::filesystem;

struct Writer {
  std::string_view name;
  void (*write)(const Database&, const Scope&, exports::Output&);
};

// In the order of `ExportFormat`.
constexpr auto kWriters = std::to_array<Writer>({{"perfetto", exports::WritePerfetto},
                                                 {"callgrind", exports::WriteCallgrind},
                                                 {"pprof", exports::WritePprof},
                                                 {"folded", exports::WriteFolded},
                                                 {"csv", exports::WriteCsv}});

void RefuseCaptures(const fs::path& output, const fs::path& input) {
  std::error_code ignored;
  const FileKind kind = KindOfFile(output);
  const bool is_input = equivalent(output, input, ignored);
  if (is_input || kind == FileKind::kTrace || kind == FileKind::kDatabase) {
    Fail("will not overwrite {}, which is {}; choose another output", output.string(),
         is_input ? "the input" : "a capture");
  }
}

void WriteWhole(const Database& database, const fs::path& output, bool always_compress,
                const std::function<void(exports::Output&)>& fill) {
  const bool compress = always_compress || output.extension() == ".gz";
  const auto write = [&](const File& file, const std::string& shown_path) {
    if (compress && isatty(file.descriptor()) != 0) {
      Fail("will not write binary data to a terminal; give a file with -o");
    }
    exports::Output out(file, shown_path, compress);
    fill(out);
    out.Close();
  };
  std::error_code ignored;
  if (output == "-" || output == "/dev/stdout") {
    write(File::StandardOutput(), "standard output");
  } else if (is_other(output, ignored)) {
    write(File::Create(output), output);  // A pipe or a device must not be replaced.
  } else {
    const auto check = [&] { RefuseCaptures(output, database.connection().shown_path()); };
    PendingFile pending(ReplaceableTarget(output, check), nullptr);
    write(File::Create(pending.path()), output);
    pending.Commit();
  }
}

}  // namespace

ExportFormat ExportFormatNamed(std::string_view name) {
  for (size_t i = 0; i < kWriters.size(); ++i) {
    if (kWriters[i].name == name) return static_cast<ExportFormat>(i);
  }
  Fail("'{}' is not a format; choose perfetto, callgrind, pprof, folded, csv or html", name);
}

void Export(const Database& database, const Scope& scope, ExportFormat format,
            const fs::path& output) {
  const ReadLock lock(database.connection());
  // Callgrind's format needs the number of calls, which samples lack.
  const bool takes_samples = format == ExportFormat::kPprof || format == ExportFormat::kFolded;
  if (!takes_samples && !scope.samples.empty()) Fail("only pprof and folded can be of samples");
  const Scope part = takes_samples ? WithDefaultSamples(database, scope) : scope;
  WriteWhole(database, output, format == ExportFormat::kPprof, [&](exports::Output& out) {
    kWriters.at(static_cast<size_t>(format)).write(database, part, out);
  });
}

void ExportText(const Database& input, const fs::path& output,
                const std::function<void(const TextSink&)>& fill) {
  WriteWhole(input, output, /*always_compress=*/false, [&](exports::Output& out) {
    fill([&out](std::string_view text) { out.Write(text); });
  });
}

}  // namespace hookline::db
