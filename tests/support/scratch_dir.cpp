#include "hookline/testing/scratch_dir.h"

#include <cstdlib>

#include "hookline/support/error.h"
#include "hookline/support/file.h"

namespace hookline::testing {

ScratchDir::ScratchDir() {
  std::string pattern = std::filesystem::temp_directory_path() / "hookline-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) FailWithErrno("cannot create {}", pattern);
  path_ = pattern;
}

ScratchDir::~ScratchDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string ScratchDir::Write(std::string_view name, std::string_view content) const {
  File::Create(path_ / name).Write(content);
  return path_ / name;
}

}  // namespace hookline::testing
