#include "hookline/viewer/html_export.h"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "hookline/db/excerpt.h"
#include "hookline/db/export.h"
#include "hookline/db/image.h"
#include "hookline/support/error.h"
#include "json.h"
#include "page.h"
#include "sources.h"

namespace hookline::viewer {
namespace {

constexpr uint64_t kElementBytes = uint64_t{3} << 20;
constexpr double kExcerptShare = 0.9;  // Of the work.

std::string Base64(std::string_view bytes) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const size_t count = std::min<size_t>(3, bytes.size() - at);
    uint32_t bits = 0;
    for (size_t i = 0; i < count; ++i) bits |= static_cast<uint8_t>(bytes[at + i]) << (16 - 8 * i);
    for (size_t i = 0; i <= count; ++i) text[(at / 3 * 4) + i] = kDigits[bits >> (18 - 6 * i) & 63];
  }
  return text;
}

void CheckSize(uint64_t bytes, const HtmlOptions& options) {
  if (bytes <= options.most_bytes) return;
  Fail(
      "{} {} is about {} MB, and a browser opens a page with at most {} MB; choose fewer frames "
      "with --last N or --slowest N, or use `hookline view`",
      options.scope.is_whole() ? "the database of" : "that part of", options.title,
      (bytes + 999'999) / 1'000'000, options.most_bytes / 1'000'000);
}

}  // namespace

HtmlSources ExportHtml(const db::Database& database, const HtmlOptions& options,
                       const std::filesystem::path& output) {
  const Page page(options.page);
  const db::DatabaseImage whole(database);
  std::optional<db::DatabaseImage> excerpt;
  if (!options.scope.is_whole()) {
    CheckSize(db::LeastExcerptBytes(whole.database(), options.scope), options);
    excerpt.emplace(db::Excerpt(whole.database(), options.scope,
                                [&](double share) { options.progress(share * kExcerptShare); }));
  }
  const db::DatabaseImage& image = excerpt ? *excerpt : whole;
  CheckSize(image.size_bytes(), options);

  HtmlSources sources;
  Json config = {{"title", options.title}, {"embedded", true}};
  if (!options.address.empty()) config["address"] = options.address;
  if (options.with_sources) config["sources"] = ReadSources(image.database(), sources);
  db::ExportText(whole.database(), output, [&](const db::TextSink& write) {
    write(page.StartWith(ToText(config)));
    std::string bytes;
    for (uint64_t done = 0; done < image.size_bytes(); done += bytes.size()) {
      options.progress(
          std::lerp(excerpt ? kExcerptShare : 0, 1,
                    static_cast<double>(done) / static_cast<double>(image.size_bytes())));
      bytes.resize(std::min(kElementBytes, image.size_bytes() - done));
      image.ReadAt(done, bytes);
      write(R"(<script type="application/octet-stream" class="hookline-data">)");
      write(Base64(bytes));
      write("</script>");
    }
    write(page.end);
  });
  return sources;
}

}  // namespace hookline::viewer
