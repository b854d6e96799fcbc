#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "hookline/testing/scratch_dir.h"

namespace hookline::testing {

struct Outcome {
  int status = 0;  // The exit status, or 128 + the signal.
  std::string out;
  std::string err;
};

// A child process in a process group of its own, which is killed with the object.
class Child {
 public:
  Child(const std::vector<std::string>& command, const std::filesystem::path& directory);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  // Throws if `text` has not appeared on standard output after half a minute.
  void AwaitOutput(std::string_view text) const;
  void SendInput(std::string_view text) const;
  // Closes standard input and waits for the end.
  Outcome Wait();
  Outcome WaitWithInputOpen();
  [[nodiscard]] pid_t pid() const { return pid_; }

 private:
  ScratchDir streams_;
  int input_ = -1;
  pid_t pid_ = 0;
  bool ended_ = false;
};

Outcome RunCommand(const std::vector<std::string>& command,
                   const std::filesystem::path& directory = ".");

}  // namespace hookline::testing
