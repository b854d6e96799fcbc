#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "hookline/support/error.h"

namespace hookline {

// A new temporary folder that only this user can enter, removed with the object.
class PrivateFolder {
 public:
  PrivateFolder() {
    const char* const chosen = secure_getenv("TMPDIR");
    const std::string parent = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
    std::string name = parent + "/hookline-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
      FailWithErrno("cannot create a temporary folder in {} (TMPDIR chooses another)", parent);
    }
    path_ = std::filesystem::absolute(name);
  }
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;
  ~PrivateFolder() {
    std::error_code ignored;
    remove_all(path_, ignored);
  }

  std::filesystem::path operator/(const char* name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace hookline
