#include "sources.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <variant>

#include "hookline/support/error.h"
#include "hookline/support/file.h"
#include "hookline/support/system_path.h"
#include "hookline/support/text.h"
#include "hookline/viewer/source_file.h"

namespace hookline::viewer {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostFileBytes = 2'000'000;
constexpr size_t kMostBytes = 30'000'000;
constexpr auto kEndings = std::to_array<std::string_view>(
    {".c",  ".c++", ".cc",  ".cpp", ".cppm", ".cu",  ".cuh", ".cxx", ".h",   ".h++",
     ".hh", ".hpp", ".hxx", ".inl", ".ipp",  ".ixx", ".m",   ".mm",  ".tcc", ".tpp"});

}  // namespace

std::string ReadSourceFile(const std::string& name) {
  std::error_code error;
  const fs::path path = fs::canonical(name, error);  // A link may have any name.
  if (error) throw Error(error.message());
  if (std::ranges::count(kEndings, Lowercase(path.extension().string())) == 0 ||
      !is_regular_file(path, error)) {
    Fail("not a C or C++ source file");
  }
  const File file = File::OpenForReading(path);
  const uint64_t size = file.Size();
  if (size > kMostFileBytes) Fail("over {} MB", kMostFileBytes / 1'000'000);
  std::string text(size, '\0');
  text.resize(file.ReadAt(0, text));
  if (text.find('\0') != std::string::npos) Fail("not text");
  return text;
}

std::map<std::string, std::string> ReadSources(const db::Database& database, HtmlSources& report) {
  std::map<std::string, std::string> texts;
  size_t room_bytes = kMostBytes;
  db::Rows rows = database.Query(R"(
    SELECT file FROM (SELECT file, self_dur FROM function_stats JOIN function ON id = function_id
                      UNION ALL SELECT file, 0 FROM stack_function WHERE file LIKE '/%')
    WHERE typeof(file) = 'text' AND file != ''
    GROUP BY file ORDER BY total(self_dur) DESC)");
  for (std::vector<db::Value> row; rows.Next(row);) {
    const std::string& name = std::get<std::string>(row.front());
    if (IsSystemPath(name)) continue;
    try {
      std::string text = ReadSourceFile(name);
      if (text.size() > room_bytes)
        Fail("the sources are over {} MB in all", kMostBytes / 1'000'000);
      room_bytes -= text.size();
      texts.emplace(name, std::move(text));
      report.included.push_back(name);
    } catch (const Error& error) {
      report.left_out.push_back(fmt::format("{} ({})", name, error.what()));
    }
  }
  return texts;
}

}  // namespace hookline::viewer
