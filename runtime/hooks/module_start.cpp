// Joins a module to its process when it is loaded, and again after each fork: moves its flags into
// the control segment, where a recorder can reach them, and waits for one that is already there.

#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include <cerrno>
#include <cstdlib>

#include "kernel.h"
#include "process_state.h"
#include "supply.h"

// The flags need whole pages to themselves. Linkers keep these two sections side by side, and
// align each to its strictest part.
#ifdef __x86_64__
#define HOOKLINE_ALIGN_TO_PAGE ".balign 4096\n"
#else
#define HOOKLINE_ALIGN_TO_PAGE ".balign 65536\n"
#endif
asm(".pushsection hookline_flags, \"awR\", %nobits\n" HOOKLINE_ALIGN_TO_PAGE
    ".zero 1\n"
    ".section hookline_flags_end, \"awR\", %nobits\n" HOOKLINE_ALIGN_TO_PAGE
    ".zero 1\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] uint8_t __start_hookline_flags_end[];

namespace hookline::hooks {
namespace {

// A recorder that is awake may be reading a large module.
constexpr int kPatienceMs = 10'000;
constexpr int kPatienceIfAsleepMs = 1'000;

// The limit is the newer word. The variable is for where limits were reset, as `su` does.
int32_t InheritedLobby() {
  if (getauxval(AT_SECURE) != 0) return abi::kNoSegment;
  rlimit limit{};
  Syscall(SYS_getrlimit, abi::kLobbyLimit, &limit);
  if (abi::IsMark(limit.rlim_cur)) return static_cast<int32_t>(limit.rlim_cur);
  const char* text = secure_getenv(abi::kLobbyVariable);
  return text != nullptr ? static_cast<int32_t>(strtoul(text, nullptr, 10)) : abi::kNoSegment;
}

void CreateControl(ProcessState& process) {
  const auto segment = static_cast<int32_t>(
      Syscall(SYS_shmget, IPC_PRIVATE, abi::Control::kSegmentBytes, SHM_NORESERVE | 0600));
  auto* control = AttachSegment<abi::Control>(segment);
  Syscall(SYS_shmctl, segment, IPC_RMID);
  if (control == nullptr) return;
  // Only the header stays mapped, for programs that lock or limit their address space.
  Syscall(SYS_munmap, reinterpret_cast<char*>(control) + kMappingUnit,
          abi::Control::kSegmentBytes - kMappingUnit);

  abi::Control* parent = process.inherited_control;
  control->version = abi::kVersion;
  control->machine = abi::kThisMachine;
  control->private_state = reinterpret_cast<uintptr_t>(&process);
  control->first_module = kMappingUnit;
  control->modules_end = kMappingUnit;
  control->lobby = parent != nullptr ? parent->lobby.load() : InheritedLobby();
  control->buffers = abi::kNoSegment;
  std::atomic_ref(control->magic).store(abi::Control::kMagic, std::memory_order_release);
  process.inherited_control = process.now->control = control;
  process.now->control_segment = segment;
}

int FindOwnName(dl_phdr_info* module, size_t /*size*/, void* name) {
  const uintptr_t flags = reinterpret_cast<uintptr_t>(__start_hookline_flags) - module->dlpi_addr;
  for (int i = 0; i < module->dlpi_phnum; ++i) {
    if (flags - module->dlpi_phdr[i].p_vaddr < module->dlpi_phdr[i].p_memsz) {
      *static_cast<const char**>(name) =
          module->dlpi_name[0] != '\0' ? module->dlpi_name : "/proc/self/exe";
      return 1;
    }
  }
  return 0;
}

// Remembered from loading: by the time of a fork the file, or the working folder, may be another.
struct OwnFile {
  abi::FileIdentity identity;
  decltype(abi::Module::path) path;
} own_file;

void DescribeOwnFile() {
  const char* name = "";
  dl_iterate_phdr(FindOwnName, static_cast<void*>(&name));
  std::array<char, PATH_MAX> resolved;
  const char* path = realpath(name, resolved.data()) != nullptr ? resolved.data() : name;
  struct stat status;
  if (Syscall(SYS_newfstatat, AT_FDCWD, path, &status) == 0) {
    own_file.identity = abi::FileIdentity::Of(status);
  }
  for (size_t i = 0; i + 1 < own_file.path.size() && path[i] != '\0'; ++i) {
    own_file.path[i] = path[i];
  }
}

// A file that is loaded again gets its old flags back, so that reloading uses nothing up.
abi::Module* FindOrAddModule(char* segment, abi::Control& control, uint32_t flag_bytes) {
  uint32_t at = control.first_module;
  for (; at < control.modules_end; at = reinterpret_cast<abi::Module*>(segment + at)->flags_end) {
    auto* known = reinterpret_cast<abi::Module*>(segment + at);
    if (known->identity == own_file.identity && own_file.identity.inode != 0) return known;
  }
  if (at + kMappingUnit + flag_bytes > abi::Control::kSegmentBytes) return nullptr;
  auto* module = reinterpret_cast<abi::Module*>(segment + at);
  module->flags_begin = at + kMappingUnit;
  module->flags_end = module->flags_begin + flag_bytes;
  module->identity = own_file.identity;
  for (size_t i = 0; own_file.path[i] != '\0'; ++i) module->path[i] = own_file.path[i];
  control.modules_end = module->flags_end;
  return module;
}

bool ShareFlags(Incarnation& now) {
  const size_t bytes = __start_hookline_flags_end - __start_hookline_flags;
  const size_t padding = __start_hookline_flags_end - __stop_hookline_flags;
  if (padding >= kMappingUnit) return false;
  char* segment = AttachSegment<char>(now.control_segment);
  if (segment == nullptr) return false;

  const abi::Module* module = FindOrAddModule(segment, *now.control, bytes);
  const size_t begin = module != nullptr ? module->flags_begin : 0;
  bool shared = false;
  if (module != nullptr) {
    __hookline_module.flag_id_bias = begin - reinterpret_cast<uintptr_t>(__start_hookline_flags);
    shared = Syscall(SYS_mremap, segment + begin, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED,
                     __start_hookline_flags) > 0;
  }
  // In two parts: another thread may already have mapped something into the hole.
  const size_t rest = shared ? begin + bytes : begin;
  Syscall(SYS_munmap, segment, begin);
  Syscall(SYS_munmap, segment + rest, abi::Control::kSegmentBytes - rest);
  return shared;
}

enum class Answer : uint8_t { kWait, kGoOn, kOutOfReach };

// After a change of user the lobby is closed to us, but a recorder that is root comes looking.
bool BelongsToRoot(int32_t segment) {
  shmid_ds status;
  status.shm_perm.cuid = 1;  // For the analyser, which cannot see the kernel write.
  return Syscall(SYS_shmctl, segment, SHM_STAT_ANY, &status) == segment &&
         status.shm_perm.cuid == 0;
}

Answer RingRecorder(int32_t lobby_segment, int32_t caller, int waited_ms) {
  const long address = Syscall(SYS_shmat, lobby_segment);
  auto* lobby = AddressOrNull<abi::Lobby>(address);
  if (lobby == nullptr) {
    return address == -EACCES && waited_ms < kPatienceIfAsleepMs && BelongsToRoot(lobby_segment)
               ? Answer::kWait
               : Answer::kOutOfReach;
  }
  Answer answer = Answer::kOutOfReach;
  if (lobby->magic == abi::Lobby::kMagic) {
    if (waited_ms >= (lobby->asleep != 0 ? kPatienceIfAsleepMs : kPatienceMs)) {
      lobby->given_up_ns = abi::ReadClock(abi::Clock::kMonotonic);
    }
    answer = lobby->given_up_ns == 0 ? Answer::kWait : Answer::kGoOn;
    if (caller == abi::kNoSegment) ++lobby->callers_without_segment;
    lobby->Post(caller);
    Syscall(SYS_futex, &lobby->doorbell, FUTEX_WAKE, 1);
  }
  Syscall(SYS_shmdt, lobby);
  return answer;
}

// `modules_end` is stored before `lobby` is read, and a recorder does the reverse, so one that
// arrives just now either is waited for or sees the module by itself. False if none is in reach.
bool AwaitRecorder(const Incarnation& now) {
  abi::Control& control = *now.control;
  for (int waited_ms = 0;; waited_ms += kNapMs) {
    const uint32_t seen_end = control.modules_seen_end;
    if (seen_end >= control.modules_end) return true;
    int32_t lobby = control.lobby;
    const Answer answer = RingRecorder(lobby, now.control_segment, waited_ms);
    if (answer == Answer::kGoOn) return true;
    if (answer == Answer::kOutOfReach) {
      // A recorder that finds this process later then knows that it has missed the start.
      control.lobby.compare_exchange_strong(lobby, abi::kNoSegment);
      return false;
    }
    NapWhileEqual(control.modules_seen_end, seen_end);
  }
}

void Join() {
  ProcessState& process = *__hookline_module.process;
  abi::Control* earlier = process.inherited_control;
  if (process.now->control == nullptr) CreateControl(process);
  if (process.now->control == nullptr) {
    RingRecorder(InheritedLobby(), abi::kNoSegment, 0);
    return;
  }
  if (!ShareFlags(*process.now)) ++process.now->control->untraceable_modules;
  const bool is_in_reach = AwaitRecorder(*process.now);
  // Early, since the program may change user before its first event.
  if (process.now->control->buffers != abi::kNoSegment) AttachBuffers(*process.now);
  // Only now: while a child holds its parent's segment, the recorder does not take both for gone.
  if (earlier != nullptr && earlier != process.now->control) {
    if (!is_in_reach && earlier->lobby != abi::kNoSegment) earlier->has_unfollowed_child = 1;
    Syscall(SYS_munmap, earlier, kMappingUnit);
  }
}

}  // namespace

// The flag names this symbol to the linker, which then takes the runtime from its archive.
extern "C" HOOKLINE_MERGED [[gnu::visibility("hidden")]] void __hookline_start() {
  if (__hookline_module.process != nullptr) return;
  const int saved_errno = errno;
  if (ProcessState* process = FindProcessState()) {
    __hookline_module.counter_cache = process->now->thread_caches.data();
    __hookline_module.process = process;
    DescribeOwnFile();
    if (process->inherited_control == process->now->control) {
      Join();
    } else {
      // After a bare `clone` the older modules have not joined, and would pass for this one.
      process->inherited_control->has_unfollowed_child = 1;
    }
    pthread_atfork(nullptr, nullptr, Join);
  }
  errno = saved_errno;
}

// After the sanitizers' start, at priority 1, and before any constructor of the program.
[[gnu::used, gnu::section(".init_array.00002")]] static void (*start_entry)() = __hookline_start;

}  // namespace hookline::hooks
