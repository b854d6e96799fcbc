/* The workings of the macros above. The build folds this file, and the runtime, into hookline.h. */

/* Users' warnings about casts and shadowing are not meant for these macros. */
#pragma GCC system_header

#include "hookline/abi/note_kinds.h"

#if defined(HOOKLINE_OFF) || !defined(__linux__) || !defined(__LP64__) || \
    !(defined(__x86_64__) || defined(__aarch64__))

#define HOOKLINE_ZONE_(name, rgb) ((void)0)
#define HOOKLINE_ZONE_NOTE_(kind, value, text) \
  ((void)sizeof((double)(value)), (void)sizeof(&*(text)))
#define HOOKLINE_NOTE_(kind, name, key, value, text) \
  ((void)sizeof((uint64_t)(key)), (void)sizeof((double)(value)), (void)sizeof(&*(text)))
#define HOOKLINE_ZONE_STACK_() ((void)0)
#define HOOKLINE_STACK_NOTE_ HOOKLINE_NOTE_
#define HOOKLINE_THREAD_NAME_(text) ((void)sizeof(&*(text)))

#else

#include "hookline_runtime.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(hidden)
/* Returns the zone's place on the stack, which is never 0. */
uintptr_t __hookline_zone_begin(const volatile uint8_t* flag) __attribute__((nothrow));
void __hookline_zone_end(const volatile uint8_t* flag, uintptr_t frame) __attribute__((nothrow));
void __hookline_note(const volatile uint8_t* flag, uint32_t kind, uint64_t key, double value,
                     const char* text) __attribute__((nothrow));
void __hookline_copy_stack(const volatile uint8_t* flag) __attribute__((nothrow));
void __hookline_name_thread(const char* text) __attribute__((nothrow));
#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

/* How to give the assembler a string's bare address, and to load a label's. */
#if defined(__aarch64__)
#define HOOKLINE_SYMBOL_(operand) "%" #operand
#define HOOKLINE_SYMBOL_CONSTRAINT_ "S"
#define HOOKLINE_LOAD_LABEL_ "adrp %0, 7701b\n add %0, %0, :lo12:7701b"
#elif defined(__clang__)
#define HOOKLINE_SYMBOL_(operand) "%c" #operand
#define HOOKLINE_SYMBOL_CONSTRAINT_ "i"
#define HOOKLINE_LOAD_LABEL_ "lea 7701b(%%rip), %0"
#else
#define HOOKLINE_SYMBOL_(operand) "%p" #operand
#define HOOKLINE_SYMBOL_CONSTRAINT_ "X"
#define HOOKLINE_LOAD_LABEL_ "lea 7701b(%%rip), %0"
#endif

/* Adds a flag to the enable table, and its descriptor, as the plugin does for a function. The `?`
   keeps both with an inline function's code. hookline/abi/module.h has the layout. */
#define HOOKLINE_SITE_(name, traits, rgb)                                                     \
  __extension__({                                                                             \
    const volatile uint8_t* hookline_flag;                                                    \
    __asm__(".pushsection hookline_flags, \"aw?\", %%nobits\n"                              \
            "7701: .zero 1\n"                                                               \
            ".popsection\n"                                                                 \
            ".pushsection hookline_functions, \"aR?\", %%progbits\n"                        \
            "7702: .long 7701b - 7702b, " HOOKLINE_SYMBOL_(1) " - 7702b\n"                  \
            ".uleb128 %c3\n"                                                                \
            ".long " HOOKLINE_SYMBOL_(2) " - 7702b, %c4\n"                                  \
            ".popsection\n" HOOKLINE_LOAD_LABEL_                                            \
            : "=r"(hookline_flag)                                                           \
            : HOOKLINE_SYMBOL_CONSTRAINT_(__FILE__), HOOKLINE_SYMBOL_CONSTRAINT_("" name),  \
              "i"(__LINE__ << HOOKLINE_TRAIT_BITS | (traits)), "i"((rgb) & 0xffffff)); \
    hookline_flag;                                                                            \
  })

struct HooklineZone {
  const volatile uint8_t* flag;
  uintptr_t frame; /* 0 if the zone is off. */
};

static __inline__ __attribute__((always_inline)) struct HooklineZone hookline_begin_zone(
    const volatile uint8_t* flag) {
  struct HooklineZone zone;
  zone.flag = flag;
  zone.frame = __builtin_expect(*flag, 0) ? __hookline_zone_begin(flag) : 0;
  return zone;
}

static __inline__ __attribute__((always_inline)) void hookline_end_zone(
    const struct HooklineZone* zone) {
  if (__builtin_expect(zone->frame != 0, 0)) __hookline_zone_end(zone->flag, zone->frame);
}

#define HOOKLINE_ZONE_(name, rgb)                                                \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wshadow\"")  \
      const struct HooklineZone hookline_zone                                    \
      __attribute__((cleanup(hookline_end_zone), unused)) =                      \
          hookline_begin_zone(HOOKLINE_SITE_(name, HOOKLINE_TRAIT_MANUAL, rgb)); \
  _Pragma("GCC diagnostic pop")((void)0)

#define HOOKLINE_ZONE_NOTE_(kind, value, text)                                               \
  (hookline_zone.frame ? __hookline_note(hookline_zone.flag, kind, 0, (double)(value), text) \
                       : (void)0)

#define HOOKLINE_NOTE_(kind, name, key, value, text)                                \
  do {                                                                              \
    const volatile uint8_t* const hookline_site =                                   \
        HOOKLINE_SITE_(name, HOOKLINE_TRAIT_MANUAL | HOOKLINE_TRAIT_NOTE, 0);       \
    if (__builtin_expect(*hookline_site, 0)) {                                      \
      __hookline_note(hookline_site, kind, (uint64_t)(key), (double)(value), text); \
    }                                                                               \
  } while (0)

#define HOOKLINE_COPY_STACK_() \
  __hookline_copy_stack(       \
      HOOKLINE_SITE_(HOOKLINE_STACK_SITE, HOOKLINE_TRAIT_MANUAL | HOOKLINE_TRAIT_NOTE, 0))

#define HOOKLINE_ZONE_STACK_() \
  HOOKLINE_ZONE_NOTE_(         \
      (HOOKLINE_COPY_STACK_(), HOOKLINE_NOTE_WITH_STACK + HOOKLINE_NOTE_ZONE_TEXT), 0, "")

/* The copy is made among the note's arguments, and so only if the note is. */
#define HOOKLINE_STACK_NOTE_(kind, name, key, value, text)                                      \
  HOOKLINE_NOTE_((HOOKLINE_COPY_STACK_(), HOOKLINE_NOTE_WITH_STACK + (kind)), name, key, value, \
                 text)

#define HOOKLINE_THREAD_NAME_(text) __hookline_name_thread(text)

#endif
