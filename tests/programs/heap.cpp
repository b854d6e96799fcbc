// Allocates in known ways. The first argument names a scene, and each site has its own function.
#include <dlfcn.h>
#include <hookline.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <vector>

#define SITE extern "C" [[gnu::noinline]] void

// Hides a block from the optimiser, and keeps the call that made it from being a jump.
template <typename T>
[[gnu::always_inline]] inline T Kept(T value) {
  asm volatile("" : "+r"(value) : : "memory");
  return value;
}

void Require(bool holds) {
  if (!holds) abort();
}

SITE use_malloc() { Kept(malloc(1)); }
SITE use_calloc() { Kept(calloc(2, 10)); }
SITE use_realloc() { Kept(realloc(Kept(realloc(Kept<void*>(nullptr), 3)), 300'000)); }
SITE use_reallocarray() { Kept(reallocarray(nullptr, 4, 10)); }
SITE use_strdup() { Kept(strdup("four")); }
SITE use_new() { Kept(new char[6]); }
SITE use_nothrow_new() { Kept(new (std::nothrow) char[7]); }
SITE use_aligned_new() { Kept(operator new(128, std::align_val_t{64})); }
SITE use_vector() {
  std::vector<char> bytes(9);
  Kept(bytes.data());
}
SITE use_aligned_forms() {
  void* block = nullptr;
  Require(posix_memalign(&block, 64, 1000) == 0);
  Kept(block);
  Kept(aligned_alloc(64, 2048));
  Kept(memalign(64, 4000));
  Kept(valloc(8000));
  Kept(pvalloc(16000));
}
SITE realloc_to_nothing() { Kept(realloc(Kept(malloc(11)), Kept(0))); }
SITE fail_to_allocate() {
  errno = EDOM;
  void* block = Kept(malloc(12));
  free(Kept(malloc(13)));
  Require(errno == EDOM);
  Require(Kept(realloc(block, Kept(SIZE_MAX / 2 + 1))) == nullptr && errno == ENOMEM);
  Require(Kept(calloc(Kept(SIZE_MAX), 2)) == nullptr && posix_memalign(&block, 3, 1) == EINVAL);
  try {
    Kept(operator new(Kept(SIZE_MAX / 2)));
    abort();
  } catch (const std::bad_alloc&) {
    puts("caught");
  }
}

SITE before_main() { Kept(malloc(14)); }
SITE after_exit() { Kept(malloc(15)); }
[[gnu::section(".preinit_array"), gnu::used]] void (*const kFirst)() = before_main;
[[gnu::section(".fini_array"), gnu::used]] void (*const kLast)() = after_exit;

SITE innermost() { Kept(malloc(16)); }
SITE with_alloca(int bytes) {
  Kept(alloca(bytes));
  innermost();
  Kept(0);
}
SITE with_huge_frame() {
  alignas(64) char bytes[1 << 18];
  with_alloca(Kept(Kept(bytes)[0] = 100));
  Kept(0);
}
SITE in_handler(int /*signal*/) {
  innermost();
  Kept(0);
}
SITE recurse(int depth) {
  if (depth == 0) Kept(malloc(17));
  if (depth > 0) recurse(depth - 1);
  Kept(0);
}

void* rising_blocks[10];
SITE early_bulk() { free(Kept(malloc(5'000'000))); }
SITE rising() {
  for (void*& block : rising_blocks) block = Kept(malloc(400'000));
}
SITE at_the_top() { free(Kept(malloc(2'000'000))); }
SITE per_frame(int count) {
  for (int i = 0; i < count; ++i) free(Kept(malloc(100)));
}
SITE leak_in_frame() { Kept(malloc(50)); }

SITE with_stacks() {
  HOOKLINE_ZONE("noted");
  HOOKLINE_ZONE_STACK();
  HOOKLINE_MESSAGE_STACK("done");
  HOOKLINE_ALLOC_STACK("pool", 4096, 32);
}

// The consumer frees what the producer allocates, so both keep getting each other's addresses.
constexpr int kHandovers = 20'000;
std::atomic<void*> handed[kHandovers];
SITE produce() {
  for (std::atomic<void*>& place : handed) place = Kept(malloc(24));
}
SITE consume() {
  for (std::atomic<void*>& place : handed) {
    while (place == nullptr) sched_yield();
    free(place);
    free(Kept(malloc(24)));
  }
}

SITE in_child() { Kept(malloc(18)); }

SITE run_plugin(const char* path, const char* name) {
  void* library = dlopen(path, RTLD_NOW);
  reinterpret_cast<void (*)()>(dlsym(library, name))();
  dlclose(library);
}

int main(int /*argc*/, char** argv) {
  const auto is = [argv](const char* scene) { return strcmp(argv[1], scene) == 0; };
  if (is("forms")) {
    for (auto* form : {use_malloc, use_calloc, use_realloc, use_reallocarray, use_strdup, use_new,
                       use_nothrow_new, use_aligned_new, use_vector, use_aligned_forms,
                       realloc_to_nothing, fail_to_allocate}) {
      form();
    }
    printf("%d\n", dup(1));
  } else if (is("stacks")) {
    with_alloca(Kept(100));
    with_huge_frame();
    signal(SIGUSR1, in_handler);
    raise(SIGUSR1);
    recurse(1000);
    run_plugin("./first.so", "first_plugin");
    run_plugin("./other.so", "other_plugin");
  } else if (is("frames")) {
    early_bulk();
    rising();
    at_the_top();
    for (int frame = 1; frame <= 10; ++frame) {
      HOOKLINE_FRAME_MARK("frame");
      per_frame(frame);
      leak_in_frame();
      usleep(1000);
      if (frame <= 8) free(rising_blocks[frame]);
    }
    HOOKLINE_FRAME_MARK("frame");
    free(rising_blocks[9]);
    with_stacks();
    if (argv[2] != nullptr) usleep(200'000);  // For a reading of its usage.
  } else if (is("threads")) {
    pthread_t thread{};
    pthread_create(&thread, nullptr, [](void*) -> void* { return consume(), nullptr; }, nullptr);
    produce();
    pthread_join(thread, nullptr);
    raise(SIGKILL);
  } else if (is("processes")) {
    rising();
    in_child();
    if (fork() == 0) {
      free(rising_blocks[0]);
      in_child();
      execl(argv[0], argv[0], "none", nullptr);
    }
    wait(nullptr);
  }
}
