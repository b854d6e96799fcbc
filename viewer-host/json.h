#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace hookline::viewer {

using Json = nlohmann::json;

// Invalid UTF-8 becomes U+FFFD.
inline std::string ToText(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace hookline::viewer
