// Stand-ins for the threads and exceptions that this platform lacks.
#include <cstdlib>
#include <cstring>
#include <exception>

#include "analysis/concurrently.h"
#include "host.h"

void hookline::db::RunConcurrently(const std::function<void()>& first,
                                   const std::function<void()>& second) {
  first();
  second();
}

// The one thread never ends.
extern "C" int __cxa_thread_atexit(void (*)(void*), void*, void*) { return 0; }

extern "C" void* __cxa_allocate_exception(size_t size) noexcept { return std::malloc(size); }

// Nothing unwinds and nothing is caught. The host takes the message and starts a new instance,
// which costs milliseconds since the file's pages are cached on its side.
extern "C" [[noreturn]] void __cxa_throw(void* thrown, void* /*type*/, void* (*)(void*)) {
  const char* const message = static_cast<std::exception*>(thrown)->what();
  hookline::engine::Abandon(message, std::strlen(message));
}
