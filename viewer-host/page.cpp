#include "page.h"

#include "hookline/support/error.h"
#include "hookline/support/file.h"

namespace hookline::viewer {

Page::Page(const std::filesystem::path& path) {
  constexpr std::string_view kMarker = "<!--hookline:capture-->";
  std::error_code ignored;
  if (!exists(path, ignored)) {
    Fail("the viewer's page, {}, is missing; docs/install.md says how to build it", path.string());
  }
  const std::string html = ReadWholeFile(path);
  const size_t place = html.find(kMarker);
  if (place == std::string::npos || place != html.rfind(kMarker)) {
    Fail("{} is not the viewer's page: it must hold {} once", path.string(), kMarker);
  }
  start = html.substr(0, place);
  end = html.substr(place + kMarker.size());
}

std::string Page::StartWith(std::string_view config) const {
  std::string html = start + R"(<script type="application/json" id="hookline-config">)";
  // JSON has `<` only within strings. Without it, no text can end the element or open a comment.
  for (const char letter : config) letter == '<' ? html += "\\u003c" : html += letter;
  return html + "</script>";
}

}  // namespace hookline::viewer
