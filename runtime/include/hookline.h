/* Hookline's interface for C and C++, for Clang and GCC. It needs neither the flag nor a library.
   Define HOOKLINE_OFF to compile it all out. docs/api.md is the reference.

   `name` is always a string literal. While nobody records, no other argument is evaluated. */
#ifndef HOOKLINE_H
#define HOOKLINE_H

#include <stddef.h>
#include <stdint.h>

/* ---- Marks for functions, in programs built with the flag ---- */

#if defined(__clang__) && !defined(HOOKLINE_OFF)
#define HOOKLINE_ANNOTATE_(text) __attribute__((annotate(text)))
#define HOOKLINE_PRAGMA_(...) _Pragma(#__VA_ARGS__)
#else
#define HOOKLINE_ANNOTATE_(text)
#define HOOKLINE_PRAGMA_(...)
#endif

/* Every call of this function can be a zone: it is guarded whatever its size, and not inlined. */
#define HOOKLINE_ALWAYS HOOKLINE_ANNOTATE_("hookline.always")
/* This function gets no guard, and is inlined as the optimiser likes. */
#define HOOKLINE_NEVER HOOKLINE_ANNOTATE_("hookline.never")
/* As HOOKLINE_ALWAYS, and the selector `group:NAME` then chooses it. */
#define HOOKLINE_GROUP(name) HOOKLINE_ALWAYS HOOKLINE_ANNOTATE_("hookline.group=" name)
/* Around a class or the rest of a file: every function declared between the two is in the group.
   Which of them become zones is decided as usual. */
#define HOOKLINE_GROUP_BEGIN(name)                \
  HOOKLINE_PRAGMA_(clang attribute hookline.push( \
      __attribute__((annotate("hookline.group=" name))), apply_to = function))
#define HOOKLINE_GROUP_END HOOKLINE_PRAGMA_(clang attribute hookline.pop)

/* ---- Zones: from here to the end of the scope, one in a scope ---- */

#define HOOKLINE_ZONE(name) HOOKLINE_ZONE_COLOR(name, 0)
/* `rgb` is a constant such as 0xff8800. */
#define HOOKLINE_ZONE_COLOR(name, rgb) HOOKLINE_ZONE_(name, rgb)
/* These add to the zone of the enclosing scope. */
#define HOOKLINE_ZONE_TEXT(text) HOOKLINE_ZONE_NOTE_(HOOKLINE_NOTE_ZONE_TEXT, 0, text)
#define HOOKLINE_ZONE_VALUE(value) HOOKLINE_ZONE_NOTE_(HOOKLINE_NOTE_ZONE_VALUE, value, "")

/* ---- Frames, spans and flows. A `key` is an integer or a pointer that tells overlapping ones
   apart; each may end on another thread. ---- */

/* One frame ends here and the next begins. */
#define HOOKLINE_FRAME_MARK(name) HOOKLINE_NOTE_(HOOKLINE_NOTE_FRAME_MARK, name, 0, 0, "")
#define HOOKLINE_FRAME_BEGIN(name, key) HOOKLINE_NOTE_(HOOKLINE_NOTE_FRAME_BEGIN, name, key, 0, "")
#define HOOKLINE_FRAME_END(name, key) HOOKLINE_NOTE_(HOOKLINE_NOTE_FRAME_END, name, key, 0, "")
#define HOOKLINE_SPAN_BEGIN(name, key) HOOKLINE_NOTE_(HOOKLINE_NOTE_SPAN_BEGIN, name, key, 0, "")
#define HOOKLINE_SPAN_END(name, key) HOOKLINE_NOTE_(HOOKLINE_NOTE_SPAN_END, name, key, 0, "")
/* A step in the path of one piece of work. */
#define HOOKLINE_FLOW(name, key) HOOKLINE_NOTE_(HOOKLINE_NOTE_FLOW, name, key, 0, "")

/* ---- Values and text ---- */

#define HOOKLINE_COUNTER(name, value) HOOKLINE_NOTE_(HOOKLINE_NOTE_COUNTER, name, 0, value, "")
#define HOOKLINE_MESSAGE(text) HOOKLINE_NOTE_(HOOKLINE_NOTE_MESSAGE, "", 0, 0, text)
/* Sets the kernel's name for this thread, of up to 15 bytes, whether or not anybody records. */
#define HOOKLINE_THREAD_NAME(text) HOOKLINE_THREAD_NAME_(text)

/* ---- Memory. Note a release before it happens, or another thread may reuse the address first. */

#define HOOKLINE_ALLOC(pool, address, bytes) \
  HOOKLINE_NOTE_(HOOKLINE_NOTE_ALLOC, pool, address, bytes, "")
#define HOOKLINE_FREE(pool, address) HOOKLINE_NOTE_(HOOKLINE_NOTE_FREE, pool, address, 0, "")

/* ---- With the call stack, at a few microseconds each ---- */

/* Adds it to the zone of the enclosing scope. */
#define HOOKLINE_ZONE_STACK() HOOKLINE_ZONE_STACK_()
#define HOOKLINE_MESSAGE_STACK(text) HOOKLINE_STACK_NOTE_(HOOKLINE_NOTE_MESSAGE, "", 0, 0, text)
#define HOOKLINE_ALLOC_STACK(pool, address, bytes) \
  HOOKLINE_STACK_NOTE_(HOOKLINE_NOTE_ALLOC, pool, address, bytes, "")

/* ---- Locks: before asking for one, once it is held, and before releasing it ---- */

#define HOOKLINE_LOCK_WAIT(text, address) \
  HOOKLINE_NOTE_(HOOKLINE_NOTE_LOCK_WAIT, "", address, 0, text)
#define HOOKLINE_LOCK_HELD(address) HOOKLINE_NOTE_(HOOKLINE_NOTE_LOCK_HELD, "", address, 0, "")
#define HOOKLINE_LOCK_RELEASE(address) \
  HOOKLINE_NOTE_(HOOKLINE_NOTE_LOCK_RELEASE, "", address, 0, "")
/* In place of `pthread_mutex_lock` and `pthread_mutex_unlock`, with the same results. */
#define HOOKLINE_MUTEX_LOCK(text, mutex)                     \
  __extension__({                                            \
    pthread_mutex_t* hookline_mutex = (mutex);               \
    int hookline_error;                                      \
    HOOKLINE_LOCK_WAIT(text, hookline_mutex);                \
    hookline_error = pthread_mutex_lock(hookline_mutex);     \
    if (!hookline_error) HOOKLINE_LOCK_HELD(hookline_mutex); \
    hookline_error;                                          \
  })
#define HOOKLINE_MUTEX_UNLOCK(mutex)           \
  __extension__({                              \
    pthread_mutex_t* hookline_mutex = (mutex); \
    HOOKLINE_LOCK_RELEASE(hookline_mutex);     \
    pthread_mutex_unlock(hookline_mutex);      \
  })

/* ---- Fibers ---- */

/* Just before switching stacks. Key 0 is the thread's own stack; `text` names a new fiber. */
#define HOOKLINE_FIBER_SWITCH(key, text) \
  HOOKLINE_NOTE_(HOOKLINE_NOTE_FIBER_SWITCH, "", key, 0, text)
/* From another stack, once the fiber will not run again. Its key may then be reused. */
#define HOOKLINE_FIBER_DONE(key) HOOKLINE_NOTE_(HOOKLINE_NOTE_FIBER_DONE, "", key, 0, "")

/* ---- As `hookline ctl`. Each waits for the recorder, if there is one. ---- */

#define HOOKLINE_ENABLE(selector) HOOKLINE_NOTE_(HOOKLINE_NOTE_ENABLE, "", 0, 0, selector)
#define HOOKLINE_DISABLE(selector) HOOKLINE_NOTE_(HOOKLINE_NOTE_DISABLE, "", 0, 0, selector)
#define HOOKLINE_SNAPSHOT() HOOKLINE_NOTE_(HOOKLINE_NOTE_SNAPSHOT, "", 0, 0, "")

/* ---- The rest is private, but for `hookline::Lockable` at the end. ---- */

#include "hookline_private.h"

#ifdef __cplusplus
extern "C++" {
namespace hookline {

/* A mutex that records its waits and holds: `hookline::Lockable<std::mutex> queue{"queue"};` */
template <typename Mutex>
class Lockable {
 public:
  explicit Lockable(const char* name) : name_(name) {}

  HOOKLINE_NEVER void lock() {
    HOOKLINE_LOCK_WAIT(name_, &mutex_);
    mutex_.lock();
    HOOKLINE_LOCK_HELD(&mutex_);
  }
  HOOKLINE_NEVER bool try_lock() {
    if (!mutex_.try_lock()) return false;
    HOOKLINE_LOCK_WAIT(name_, &mutex_);
    HOOKLINE_LOCK_HELD(&mutex_);
    return true;
  }
  HOOKLINE_NEVER void unlock() {
    HOOKLINE_LOCK_RELEASE(&mutex_);
    mutex_.unlock();
  }

 private:
  Mutex mutex_;
  const char* name_;
};

}  // namespace hookline
}
#endif

#endif
