#include "compiler.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <sstream>
#include <vector>

#include "hookline/support/argv.h"
#include "hookline/support/error.h"
#include "hookline/support/file.h"

namespace hookline::toolchain {
namespace {

std::vector<std::string> WordsOf(const std::string& command) {
  std::error_code ignored;
  if (std::filesystem::exists(command, ignored)) return {command};
  std::istringstream text(command);
  return {std::istream_iterator<std::string>(text), {}};
}

}  // namespace

CompilerRun RunCompiler(const std::string& command, const std::vector<std::string>& arguments) {
  std::vector<std::string> words = WordsOf(command);
  if (words.empty()) Fail("the compiler's name is empty");
  words.insert(words.end(), arguments.begin(), arguments.end());

  const File output = File::InMemory("the compiler's output");
  // A parent may have left it ignored, and the kernel would then discard the exit status.
  std::signal(SIGCHLD, SIG_DFL);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDERR_FILENO);
  pid_t pid = 0;
  const int error =
      posix_spawnp(&pid, words.front().c_str(), &actions, nullptr, ToArgv(words).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0) FailWithErrno("cannot run the compiler {}", command);
  int status = 0;
  while (waitpid(pid, &status, 0) < 0) {
    if (errno != EINTR) FailWithErrno("cannot wait for the compiler {}", command);
  }
  std::string text(output.Size(), '\0');
  text.resize(output.ReadAt(0, text));
  return {.succeeded = status == 0, .output = std::move(text)};
}

Compiler Identify(const std::string& command) {
  const CompilerRun run = RunCompiler(command, {"-dM", "-E", "-x", "c", "/dev/null"});
  if (!run.succeeded) Fail("the compiler {} failed: {}", command, run.FirstLine());
  const std::string& macros = run.output;
  const auto value_of = [&macros](std::string_view name) {
    const std::string definition = fmt::format("#define {} ", name);
    const size_t at = macros.find(definition);
    if (at == std::string::npos) return 0;
    return static_cast<int>(std::strtol(&macros[at + definition.size()], nullptr, 10));
  };
  const int major = value_of("__clang_major__");
  if (major == 0) Fail("{} is not Clang; Hookline needs Clang 18 or later", command);
  if (major < 18) Fail("{} is Clang {}; Hookline needs version 18 or later", command, major);
  for (const char* machine : {"x86_64", "aarch64"}) {
    if (value_of(fmt::format("__{}__", machine)) != 0) return {major, machine};
  }
  Fail("{} builds for a machine other than x86-64 or AArch64", command);
}

}  // namespace hookline::toolchain
