#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <sstream>

#include "checks.h"
#include "hookline/support/error.h"
#include "hookline/support/numbers.h"
#include "hookline/toolchain/flag.h"
#include "hookline/toolchain/installed.h"

namespace hookline::doctor {
namespace {

namespace fs = std::filesystem;

// The numbers that stand between `stem` and `ending` in the names of files.
std::set<std::string> NumberedFiles(const fs::path& folder, std::string_view stem,
                                    std::string_view ending) {
  std::set<std::string> numbers;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(stem) || !name.ends_with(ending)) continue;
    const std::string number = name.substr(stem.size(), name.size() - stem.size() - ending.size());
    if (ParseCount(number)) numbers.insert(number);
  }
  return numbers;
}

std::set<std::string> ClangsOnPath() {
  std::set<std::string> commands;
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    // A relative one would run whatever the working folder holds.
    if (!folder.starts_with('/')) continue;
    std::error_code unreadable;
    if (fs::exists(fs::path(folder) / "clang", unreadable)) commands.insert("clang");
    for (const std::string& major : NumberedFiles(folder, "clang-", "")) {
      commands.insert("clang-" + major);
    }
  }
  return commands;
}

Finding CheckCompiler(const fs::path& prefix, const std::string& command) {
  try {
    toolchain::TryFlag(prefix, command);
    return {.check = command, .detail = "loads the plugin and links the runtime"};
  } catch (const Error& error) {
    return {.check = command, .health = Health::kLimited, .detail = error.what()};
  }
}

Finding CheckPlugins(const fs::path& folder, bool any_compiler_works) {
  const std::set<std::string> majors = NumberedFiles(folder, "plugin-", ".so");
  Finding finding{.check = "plugins",
                  .health = any_compiler_works ? Health::kWorks : Health::kBroken};
  if (majors.empty()) {
    finding.detail = fmt::format("none in {}", folder.string());
    finding.remedy = "install Hookline again, and keep its bin and lib folders side by side";
    return finding;
  }
  for (const std::string& major : majors) {
    finding.detail += (finding.detail.empty() ? "for Clang " : ", ") + major;
  }
  if (!any_compiler_works) {
    finding.detail += ", but no Clang on PATH works with them";
    finding.remedy = fmt::format("install clang-{}, or put it on PATH", *majors.rbegin());
  }
  return finding;
}

}  // namespace

std::vector<Finding> CheckCompilers() {
  const fs::path prefix = toolchain::OwnPrefix();
  std::vector<Finding> findings;
  for (const std::string& command : ClangsOnPath()) {
    findings.push_back(CheckCompiler(prefix, command));
  }
  const bool any_works = std::ranges::count(findings, Health::kWorks, &Finding::health) != 0;
  findings.insert(findings.begin(), CheckPlugins(prefix / "lib/hookline", any_works));
  return findings;
}

}  // namespace hookline::doctor
