#include "byte_range.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "hookline/support/parse_exactly.h"

namespace hookline::viewer {
namespace {

struct ByteRange {
  uint64_t first;
  uint64_t end;
};

// `bytes=A-B`, `bytes=A-` or `bytes=-N`, if that has a byte of the file.
std::optional<ByteRange> Parse(std::string_view text, uint64_t size) {
  constexpr std::string_view kUnit = "bytes=";
  const size_t dash = text.find('-');
  if (!text.starts_with(kUnit) || dash == std::string_view::npos) return std::nullopt;
  const std::string_view before = text.substr(kUnit.size(), dash - kUnit.size());
  const std::string_view after = text.substr(dash + 1);
  const std::optional<uint64_t> first =
      before.empty() ? size - std::min(size, ParseExactly<uint64_t>(after).value_or(0))
                     : ParseExactly<uint64_t>(before);
  const std::optional<uint64_t> last =
      before.empty() || after.empty() ? size : ParseExactly<uint64_t>(after);
  if (!first || !last || *first > *last || *first >= size) return std::nullopt;
  return ByteRange{*first, std::min(*last, size - 1) + 1};
}

}  // namespace

Response RangeOf(const SharedImage& image, const Request& request) {
  const uint64_t size = image->size_bytes();
  const std::optional<std::string> header = request.Header("range");
  const std::optional<ByteRange> range = header ? Parse(*header, size) : ByteRange{0, size};
  if (!range) {
    Response refusal =
        Refusal(416, fmt::format("ask for one range of bytes within the {} of the file", size));
    refusal.headers["Content-Range"] = fmt::format("bytes */{}", size);
    return refusal;
  }
  const auto read = [image, first = range->first](uint64_t offset, std::span<char> buffer) {
    image->ReadAt(first + offset, buffer);
  };
  Response response = {.type = "application/octet-stream",
                       .content = {range->end - range->first, read},
                       .headers = {{"Accept-Ranges", "bytes"}}};
  if (header) {
    response.status = 206;
    response.headers["Content-Range"] =
        fmt::format("bytes {}-{}/{}", range->first, range->end - 1, size);
  }
  return response;
}

}  // namespace hookline::viewer
