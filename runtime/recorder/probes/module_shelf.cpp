#include "probes/module_shelf.h"

#include <gelf.h>

#include <utility>

#include "system/proc.h"

namespace hookline::recorder {
namespace {

// Any other code, as under an emulator, would be decoded wrongly.
bool IsForThisMachine(const File& file) {
  GElf_Ehdr header{};
  return gelf_getehdr(stacks::OpenElf(file).get(), &header) != nullptr &&
         header.e_ident[EI_CLASS] == ELFCLASS64 &&
         header.e_machine == (abi::kThisMachine == abi::Machine::kX86 ? EM_X86_64 : EM_AARCH64);
}

}  // namespace

ModuleShelf::Entry& ModuleShelf::Add(pid_t pid, const stacks::Mapping& mapping) {
  Entry*& entry = by_path_and_inode_[{mapping.path, mapping.inode}];
  if (entry == nullptr || (entry->module && entry->module->HasChanged())) {
    entry = unopened_.emplace_back(&entries_.emplace_back());
  }
  entry->pid = pid;
  entry->mapping = mapping;
  return *entry;
}

ModuleShelf::Entry* ModuleShelf::Add(const std::string& path) {
  std::error_code ignored;
  const std::string real_path = std::filesystem::canonical(path, ignored);
  struct stat status{};
  if (stat(real_path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return nullptr;
  return &Add(0, {.inode = status.st_ino, .path = real_path});
}

std::vector<PlainModule*> ModuleShelf::OpenNew() {
  std::vector<PlainModule*> news;
  for (Entry* entry : std::exchange(unopened_, {})) {
    std::optional<File> file = stacks::OpenMapped(ProcessEntry(entry->pid, ""), entry->mapping);
    if (!file || !IsForThisMachine(*file)) continue;
    news.push_back(&entry->module.emplace(std::move(*file), entry->mapping.path));
    opened_.push_back(news.back());
  }
  return news;
}

}  // namespace hookline::recorder
