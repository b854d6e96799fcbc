#include "hookline/toolchain/flag.h"

#include <unistd.h>

#include <iomanip>
#include <set>
#include <sstream>

#include "compiler.h"
#include "hookline/abi/control.h"
#include "hookline/abi/settings.h"
#include "hookline/selector/filter.h"
#include "hookline/support/cache_folder.h"
#include "hookline/support/error.h"
#include "hookline/support/file.h"

namespace hookline::toolchain {
namespace {

namespace fs = std::filesystem;

// Another compiler rejects the option that names this file, and so prints the reason.
constexpr const char* kConfigFile = "hookline-needs-clang.cfg";

// As Clang reads a response or configuration file.
std::string Arguments(std::initializer_list<std::string> arguments) {
  std::ostringstream text;
  for (const std::string& argument : arguments) text << std::quoted(argument) << '\n';
  return text.str();
}

fs::path RuntimeArchive(const fs::path& toolchain, const std::optional<std::string>& command) {
  std::string machine = abi::kThisMachine == abi::Machine::kX86 ? "x86_64" : "aarch64";
  if (!fs::exists(toolchain / "loader.so")) Fail("{} lacks the Clang plugin", toolchain.string());
  if (command) {
    const Compiler compiler = Identify(*command);
    if (!fs::exists(toolchain / fmt::format("plugin-{}.so", compiler.clang_major))) {
      Fail("{}", abi::WhyNoPlugin(compiler.clang_major));
    }
    machine = compiler.machine;
  }
  fs::path archive = toolchain / fmt::format("libhookline-{}.a", machine);
  if (!fs::exists(archive)) {
    Fail(
        "this Hookline has no runtime for {}; build it with Clang, and with that machine's cross "
        "libstdc++ headers installed",
        machine);
  }
  return archive;
}

std::string ContentsOfFolder(const fs::path& folder) {
  const std::set<fs::path> files(fs::directory_iterator(folder), fs::directory_iterator{});
  std::string contents;
  for (const fs::path& file : files) contents += ReadWholeFile(file);
  return contents;
}

}  // namespace

std::string MakeFlag(const FlagOptions& options) {
  const fs::path toolchain = options.prefix / "lib/hookline";
  const fs::path archive = RuntimeArchive(toolchain, options.compiler);
  const std::string filter = options.filter ? ReadWholeFile(*options.filter) : "";
  const Filter checked(filter, options.filter.value_or("").string());

  // Options in a configuration file draw no warning where they go unused, as in `-c` or a link.
  // The remark, which no pass emits, makes Clang track source locations without `-g`.
  // The archive comes before the program's objects, so `-u` must ask for its members.
  // Clang must not take it for an input, or `clang -v` and precompiling a header would link. So
  // Clang sees a symbol's name, and the linker sees `-L -u ARCHIVE`: a folder, and then a file.
  const std::string config =
      Arguments({"-fpass-plugin=<CFGDIR>/loader.so", "-Rpass=hookline", "-idirafter",
                 options.prefix / "include/hookline", "-u", "__hookline_start", "-u",
                 "__hookline_thunk", "--library-directory=", "-u", archive});
  const size_t hash = std::hash<std::string>()(
      fmt::format("{}{}{}{}", config, options.all_functions, filter, ContentsOfFolder(toolchain)));
  const std::optional<fs::path> cache = CacheFolder();
  if (!cache) Fail("the flag's files need a folder; set HOME or XDG_CACHE_HOME");
  const fs::path folder = *cache / fmt::format("{:016x}", hash);

  // Complete before it appears, since a parallel build runs many of these at once.
  if (!fs::exists(folder / "flag")) {
    const fs::path staging = fmt::format("{}.{}", folder.string(), getpid());
    std::error_code error;
    fs::create_directories(staging, error);
    if (error) Fail("cannot create {}: {}; set XDG_CACHE_HOME", staging.string(), error.message());
    fs::create_symlink(toolchain / "loader.so", staging / "loader.so");
    File::Create(staging / abi::kFilterFile).Write(filter);
    if (options.all_functions) File::Create(staging / abi::kAllFunctionsFile);
    File::Create(staging / kConfigFile).Write(config);
    // libtool would strip `--config=`, but passes a response file on.
    File::Create(staging / "flag")
        .Write(Arguments({"--config=" + (folder / kConfigFile).string()}));
    fs::rename(staging, folder, error);
    fs::remove_all(staging);
    if (!fs::exists(folder / "flag")) Fail("{} is damaged; delete it", folder.string());
  }
  return "@" + (folder / "flag").string();
}

void TryFlag(const fs::path& prefix, const std::string& compiler) {
  const std::string flag = MakeFlag({.prefix = prefix, .compiler = compiler});
  const CompilerRun run = RunCompiler(
      compiler, {flag, "-shared", "-Wl,-z,defs", "-x", "c", "/dev/null", "-o", "/dev/null"});
  if (!run.succeeded) Fail("it cannot build with the flag: {}", run.FirstLine());
}

}  // namespace hookline::toolchain
