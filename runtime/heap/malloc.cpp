// Stands between a program and its allocator. `operator new` comes here through `malloc`.

#include <dlfcn.h>
#include <link.h>

#include <cerrno>

#include "allocator.h"
#include "channel.h"
#include "code_map.h"

extern "C" [[gnu::weak, gnu::visibility("default")]] size_t __sanitizer_get_heap_size();

namespace hookline::heap {
namespace {

// Set while a thread is in here, since one of an allocator's functions may call another.
thread_local bool is_inside = false;

// Making a thread allocates, so all of these are set while there is only one.
bool has_started = false;
CodeMap* code_map = nullptr;
uintptr_t loader_begin = 0;
uintptr_t loader_bytes = 0;

void Join() {
  __hookline_start();
  if (code_map == nullptr) code_map = CodeMap::Create();
}

// Other libraries' constructors may allocate before this one's runs.
[[gnu::noinline]] void Start() {
  const int saved_errno = errno;
  has_started = is_inside = true;
  FindAllocator();
  // A sanitizer allocates while it starts, when libc's functions do not work yet.
  if (__sanitizer_get_heap_size == nullptr) Join();
  is_inside = false;
  errno = saved_errno;
}

void Construct() {
  if (!has_started) Start();
  const int saved_errno = errno;
  is_inside = true;
  Join();
  if (dl_find_object loader;
      _dl_find_object(reinterpret_cast<void*>(_r_debug.r_brk), &loader) == 0) {
    loader_begin = reinterpret_cast<uintptr_t>(loader.dlfo_map_start);
    loader_bytes = reinterpret_cast<uintptr_t>(loader.dlfo_map_end) - loader_begin;
  }
  if (IsRecorded()) Send(abi::HeapNote::kStarted, static_cast<uint64_t>(FindReach()));
  is_inside = false;
  errno = saved_errno;
}

// Before the hooks' own start, which allocates.
[[gnu::used, gnu::section(".init_array.00001")]] void (*construct_entry)() = Construct;

// One call of the allocator.
class Call {
 public:
  [[gnu::always_inline]] explicit Call(void* return_address)
      : caller_(reinterpret_cast<uintptr_t>(return_address)) {
    if (!has_started) Start();
    is_recorded_ = !is_inside && code_map != nullptr && IsRecorded();
    if (is_recorded_) is_inside = true;
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() {
    if (is_recorded_) is_inside = false;
  }

  [[gnu::always_inline]] void* Allocated(void* block, size_t bytes) const {
    if (block != nullptr) SendWithStack(abi::HeapNote::kAllocated, block, bytes);
    return block;
  }

  [[gnu::always_inline]] void* Resize(void* block, size_t bytes) const {
    if (block == nullptr) return Allocated(next.realloc(block, bytes), bytes);
    if (IsEarlyBlock(block)) return Allocated(MoveEarlyBlock(block, bytes), bytes);
    if (is_recorded_) Send(abi::HeapNote::kResizing, reinterpret_cast<uintptr_t>(block));
    void* resized = next.realloc(block, bytes);
    SendWithStack(abi::HeapNote::kResized, resized, bytes);
    return resized;
  }

  [[gnu::always_inline]] void Free(void* block) const {
    if (IsEarlyBlock(block)) return;
    if (code_map != nullptr && caller_ - loader_begin < loader_bytes) {
      code_map->NoteFreedByLoader(block);
    }
    if (is_recorded_) Send(abi::HeapNote::kFreeing, reinterpret_cast<uintptr_t>(block));
    next.free(block);
  }

 private:
  [[gnu::always_inline]] void SendWithStack(abi::HeapNote kind, void* block, size_t bytes) const {
    if (!is_recorded_) return;
    const uint64_t stack = code_map->KeyOfStack(caller_);
    Send(kind, reinterpret_cast<uintptr_t>(block), bytes, &stack, sizeof stack);
  }

  uintptr_t caller_;
  bool is_recorded_;
};

}  // namespace

// NOLINTBEGIN(readability-*-name,readability-*-naming): libc has chosen the names.
#pragma GCC visibility push(default)
extern "C" {

// GCC's AddressSanitizer otherwise ends a program in which a library comes before its own.
const char* __asan_default_options() { return "verify_asan_link_order=0"; }

void* malloc(size_t bytes) noexcept {
  const Call call(__builtin_return_address(0));
  return call.Allocated(next.malloc(bytes), bytes);
}

void* calloc(size_t count, size_t bytes) noexcept {
  const Call call(__builtin_return_address(0));
  return call.Allocated(next.calloc(count, bytes), count * bytes);
}

void* realloc(void* block, size_t bytes) noexcept {
  return Call(__builtin_return_address(0)).Resize(block, bytes);
}

void free(void* block) noexcept {
  if (block != nullptr) Call(__builtin_return_address(0)).Free(block);
}

void* memalign(size_t alignment, size_t bytes) noexcept {
  const Call call(__builtin_return_address(0));
  return call.Allocated(next.memalign(alignment, bytes), bytes);
}

void* aligned_alloc(size_t alignment, size_t bytes) noexcept {
  const Call call(__builtin_return_address(0));
  return call.Allocated(next.aligned_alloc(alignment, bytes), bytes);
}

int posix_memalign(void** block, size_t alignment, size_t bytes) noexcept {
  const Call call(__builtin_return_address(0));
  const int error = next.posix_memalign(block, alignment, bytes);
  if (error == 0) call.Allocated(*block, bytes);
  return error;
}

void* valloc(size_t bytes) noexcept {
  const Call call(__builtin_return_address(0));
  return call.Allocated(next.valloc(bytes), bytes);
}

void* pvalloc(size_t bytes) noexcept {
  const Call call(__builtin_return_address(0));
  return call.Allocated(next.pvalloc(bytes), bytes);
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-*-name,readability-*-naming)

}  // namespace hookline::heap
