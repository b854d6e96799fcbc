#include "chrome/chrome_import.h"

#include <array>
#include <cmath>

#include "chrome/converter.h"
#include "hookline/support/text.h"

namespace hookline::db::chrome {
namespace {

constexpr double kReadingShare = 0.6;
constexpr double kConvertingShare = 0.9;

void Convert(const std::filesystem::path& json, const std::filesystem::path& trace,
             const Progress& report) {
  const Connection scratch(json.string());
  scratch.Execute("PRAGMA journal_mode = OFF; PRAGMA cache_size = -16384; BEGIN");
  Converter converter(scratch);
  JsonInput input(json, [&](double share) { report(share * kReadingShare); });
  const bool is_whole = ReadEvents(input, [&](const Event& event) { converter.Add(event); });
  format::TraceWriter writer(File::Create(trace));
  converter.WriteTo(writer, is_whole, [&] { report(kReadingShare); });
}

}  // namespace

bool StartsLikeJson(const std::filesystem::path& path) {
  std::array<char, 4096> bytes{};
  std::string_view start(bytes.data(), JsonInput(path, nullptr).sgetn(bytes.data(), bytes.size()));
  if (constexpr std::string_view kMark = "\xef\xbb\xbf"; start.starts_with(kMark)) {
    start.remove_prefix(kMark.size());
  }
  return Trim(start).starts_with('[') || Trim(start).starts_with('{');
}

void BuildDatabase(const ImportSource& source, const ImportOptions& options,
                   const PendingFile& file) {
  const auto report = [&options](double share) {
    if (options.progress) options.progress(share);
  };
  // Never committed, so it goes with this call.
  const PendingFile trace(std::filesystem::path(file.target()) += ".hlt", options.progress);
  Convert(source.trace, trace.path(), report);

  ImportSource converted = source;
  converted.trace = trace.path();
  ImportOptions rest = options;
  rest.progress = [&](double share) { report(std::lerp(kConvertingShare, 1.0, share)); };
  db::BuildDatabase(converted, rest, file);
}

}  // namespace hookline::db::chrome
