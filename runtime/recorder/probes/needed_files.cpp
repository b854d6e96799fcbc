#include "probes/needed_files.h"

#include <fcntl.h>
#include <gelf.h>
#include <sys/wait.h>
#include <unistd.h>

#include <sstream>

#include "hookline/stacks/code_file.h"
#include "hookline/support/argv.h"
#include "hookline/support/error.h"

namespace hookline::recorder {
namespace {

// Empty for a script or a static program.
std::string LoaderOf(const File& program) {
  const stacks::ElfHandle elf = stacks::OpenElf(program);
  GElf_Phdr header{};
  for (int i = 0; gelf_getphdr(elf.get(), i, &header) != nullptr; ++i) {
    if (header.p_type != PT_INTERP) continue;
    std::string path(std::min<size_t>(header.p_filesz, PATH_MAX), '\0');
    program.ReadAt(header.p_offset, path);
    return path.substr(0, path.find('\0'));
  }
  return "";
}

std::string OutputOf(const std::vector<std::string>& command, const Launch& launch) {
  const File output = File::InMemory("libraries");
  const File nothing = File::Adopt("/dev/null", open("/dev/null", O_RDWR | O_CLOEXEC));
  const std::vector<char*> argv = ToArgv(command);
  const std::vector<char*> envp = ToArgv(launch.environment);
  const pid_t pid = fork();
  if (pid == 0) {
    dup2(nothing.descriptor(), STDIN_FILENO);
    dup2(output.descriptor(), STDOUT_FILENO);
    dup2(nothing.descriptor(), STDERR_FILENO);
    if (!launch.account || launch.account->Become()) execve(argv[0], argv.data(), envp.data());
    _exit(127);
  }
  if (pid > 0) TEMP_FAILURE_RETRY(waitpid(pid, nullptr, 0));
  std::string text(output.Size(), '\0');
  output.ReadAt(0, text);
  return text;
}

}  // namespace

std::vector<std::string> ListNeededFiles(const Launch& launch) try {
  const std::string loader = LoaderOf(File::OpenForReading(launch.path));
  if (loader.empty()) return {};
  std::vector<std::string> paths = {loader};
  // `$ORIGIN` is where the file itself lies, and not a link to it.
  std::error_code ignored;
  std::istringstream lines(
      OutputOf({loader, "--list", std::filesystem::canonical(launch.path, ignored)}, launch));
  // `\tlibc.so.6 => /lib/libc.so.6 (0x7f00)`, or the path alone.
  for (std::string line; std::getline(lines, line);) {
    const size_t arrow = line.find(" => ");
    const size_t begin = std::min(arrow != std::string::npos ? arrow + 4 : 1, line.size());
    paths.push_back(line.substr(begin, line.rfind(" (0x") - begin));
  }
  return paths;
} catch (const Error&) {
  return {};  // Starting it will show what is wrong.
}

}  // namespace hookline::recorder
