#pragma once

#include <optional>
#include <string>

#include "hookline/viewer/site.h"

namespace hookline::viewer {

// Who may use a server. Loopback alone keeps out neither other users nor other sites' pages.
class Access {
 public:
  // With a new random token.
  Access();

  // `/TOKEN/`, with which every path must begin.
  [[nodiscard]] const std::string& prefix() const { return prefix_; }

  // Nothing if the request may go on.
  [[nodiscard]] std::optional<Response> Refuse(const Request& request) const;

 private:
  std::string prefix_;
};

}  // namespace hookline::viewer
