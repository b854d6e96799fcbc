#include "functions/catalog.h"

#include <cstring>
#include <utility>

#include "functions/module_file.h"
#include "hookline/format/gpu_records.h"
#include "hookline/names/qualified_name.h"
#include "hookline/support/error.h"

namespace hookline::recorder {
namespace {

// The program may see other mounts than we do, and its own file is there even when deleted.
File OpenModule(std::string path, const abi::FileIdentity& identity, pid_t pid) {
  const std::string proc = fmt::format("/proc/{}/", pid);
  constexpr std::string_view kSelf = "/proc/self/";
  if (path.starts_with(kSelf)) path.replace(0, kSelf.size(), proc);
  for (const std::string& candidate : {path, fmt::format("{}root{}", proc, path), proc + "exe"}) {
    struct stat status{};
    if (stat(candidate.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
        abi::FileIdentity::Of(status) == identity) {
      return File::OpenForReading(candidate);
    }
  }
  Fail("{} has been replaced or removed since process {} loaded it", path, pid);
}

}  // namespace

const std::vector<Guard>& Catalog::GuardsOf(const abi::Module& module, pid_t pid) {
  const std::string path(module.path.data(), strnlen(module.path.data(), module.path.size()));
  const FileKey key{path, module.identity.inode, module.identity.size_bytes,
                    module.identity.modified_ns};
  if (const auto known = modules_.find(key); known != modules_.end()) return known->second;

  std::vector<Guard> guards;
  const std::string module_key = std::to_string(std::hash<std::string>()(path));
  for (GuardedFunction& found : ReadGuardedFunctions(OpenModule(path, module.identity, pid))) {
    if (found.is_note) {
      guards.push_back({found.flag_index, 0, &*note_names_.insert(found.symbol).first});
      continue;
    }
    if (functions_.size() == format::kMaxFunctions) {
      Fail("{} takes the capture past its limit of {} functions", path, format::kMaxFunctions);
    }
    const auto [entry, is_new] = ids_.try_emplace(
        fmt::format("{} {} {}", module_key, found.symbol, found.local_to_file ? found.file : ""),
        functions_.size() + 1);
    const format::FunctionId id = entry->second;
    guards.push_back({.flag_index = found.flag_index, .function = id});
    if (is_new) {
      functions_.push_back({.id = id,
                            .name = found.is_manual ? found.symbol : QualifiedName(found.symbol),
                            .symbol = std::move(found.symbol),
                            .file = std::move(found.file),
                            .line = found.line,
                            .module = path,
                            .has_unguarded_copies = found.has_unguarded_copies,
                            .groups = std::move(found.groups),
                            .rgb = found.rgb});
      news_.push_back(id);
    } else if (found.has_unguarded_copies) {
      MarkPartial(id);
    }
  }
  return modules_[key] = std::move(guards);
}

format::Function& Catalog::AddProbed(format::Function function) {
  function.id = functions_.size() + 1;
  return functions_.emplace_back(std::move(function));
}

format::FunctionId Catalog::GpuFunction(const std::string& name) {
  constexpr size_t kMostNames = 1 << 15;
  if (const auto known = gpu_ids_.find(name); known != gpu_ids_.end()) return known->second;
  const std::string others = std::string(format::kGpuPrefix) + "(other labels)";
  if (gpu_ids_.size() >= kMostNames && name != others) return GpuFunction(others);
  if (functions_.size() == format::kMaxFunctions) Fail("the capture has too many functions");
  const auto id = static_cast<format::FunctionId>(functions_.size() + 1);
  functions_.push_back({.id = id, .name = name, .symbol = name, .module = format::kGpuModule});
  news_.push_back(id);
  return gpu_ids_[name] = id;
}

void Catalog::MarkPartial(format::FunctionId id) {
  if (!std::exchange(functions_[id - 1].has_unguarded_copies, true)) news_.push_back(id);
}

std::vector<format::Function*> Catalog::TakeNews() {
  std::vector<format::Function*> news;
  for (const format::FunctionId id : std::exchange(news_, {})) news.push_back(&functions_[id - 1]);
  return news;
}

}  // namespace hookline::recorder
