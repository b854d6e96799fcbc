#include "process_state.h"

#include <link.h>
#include <sys/mman.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "kernel.h"

// Lets other modules find `__hookline_module` whatever symbols are hidden or stripped.
asm(R"(
  .pushsection .note.hookline, "a", %note
  .balign 4
  .long 4, 4, 0x484c0001
  .asciz "HkL"
  .long __hookline_module - .
  .popsection
)");

HOOKLINE_MERGED hookline::hooks::ModuleState __hookline_module;

namespace hookline::hooks {
namespace {

constexpr uint32_t kNoteType = 0x484c0000 | abi::kVersion;
static_assert(kNoteType == 0x484c0001, "the note above must say the same");

struct Search {
  ProcessState* found = nullptr;
  bool program_is_instrumented = false;
};

int SearchNotes(dl_phdr_info* module, size_t /*size*/, void* data) {
  Search& search = *static_cast<Search*>(data);
  for (int i = 0; i < module->dlpi_phnum; ++i) {
    const auto& segment = module->dlpi_phdr[i];
    if (segment.p_type != PT_NOTE) continue;
    const uintptr_t padding = segment.p_align == 8 ? 7 : 3;
    uintptr_t at = module->dlpi_addr + segment.p_vaddr;
    const uintptr_t end = at + segment.p_memsz;
    while (at + sizeof(ElfW(Nhdr)) <= end) {
      const auto& note = *reinterpret_cast<const ElfW(Nhdr)*>(at);
      const uintptr_t content = (at + sizeof note + note.n_namesz + padding) & ~padding;
      if (note.n_type == kNoteType && note.n_descsz == sizeof(int32_t)) {
        const uintptr_t state = content + *reinterpret_cast<const int32_t*>(content);
        search.found = reinterpret_cast<const ModuleState*>(state)->process;
        if (search.found != nullptr) return 1;
        search.program_is_instrumented |= module->dlpi_name[0] == '\0';
      }
      at = (content + note.n_descsz + padding) & ~padding;
    }
  }
  return 0;
}

// A plain host may have unloaded every instrumented module; their control segment remains.
ProcessState* SearchMappings() {
  FILE* maps = fopen("/proc/self/maps", "re");
  if (maps == nullptr) return nullptr;
  ProcessState* found = nullptr;
  std::array<char, 256> line;
  while (found == nullptr && fgets(line.data(), line.size(), maps) != nullptr) {
    if (strstr(line.data(), " rw-s 00000000 ") == nullptr) continue;
    if (strstr(line.data(), " /SYSV00000000 ") == nullptr) continue;
    const auto* control = reinterpret_cast<const abi::Control*>(strtoul(line.data(), nullptr, 16));
    if (control->magic == abi::Control::kMagic && control->version == abi::kVersion) {
      found = reinterpret_cast<ProcessState*>(control->private_state);
    }
  }
  fclose(maps);
  return found;
}

ProcessState* CreateProcessState() {
  auto* memory =
      AddressOrNull<char>(Syscall(SYS_mmap, 0, kMappingUnit + sizeof(Incarnation),
                                  PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1));
  if (memory == nullptr) return nullptr;
  auto* state = reinterpret_cast<ProcessState*>(memory);
  state->now = reinterpret_cast<Incarnation*>(memory + kMappingUnit);
  Syscall(SYS_madvise, state->now, sizeof(Incarnation), MADV_WIPEONFORK);
  return state;
}

}  // namespace

HOOKLINE_MERGED ProcessState* FindProcessState() {
  Search search;
  dl_iterate_phdr(SearchNotes, &search);
  if (search.found == nullptr && !search.program_is_instrumented) search.found = SearchMappings();
  return search.found != nullptr ? search.found : CreateProcessState();
}

}  // namespace hookline::hooks
