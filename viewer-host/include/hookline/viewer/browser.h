#pragma once

#include <sys/types.h>

#include <string>

#include "hookline/support/private_folder.h"

namespace hookline::viewer {

bool HasDisplay();

// Opens an address with $BROWSER, or else xdg-open. Other users can read a command line, so the
// browser is given a private file that redirects, which lasts as long as this object.
class BrowserVisit {
 public:
  // Throws `Error` if the browser cannot be started.
  explicit BrowserVisit(const std::string& url);
  ~BrowserVisit();

 private:
  PrivateFolder folder_;
  pid_t pid_ = 0;
};

}  // namespace hookline::viewer
