/* Marks for functions in programs built with Hookline's flag. Other compilers ignore them. */
#ifndef HOOKLINE_H
#define HOOKLINE_H

#ifdef __clang__

/* Every call of this function can be a zone: it is guarded whatever its size, and not inlined. */
#define HOOKLINE_ALWAYS __attribute__((annotate("hookline.always")))

/* This function gets no guard, and is inlined as the optimiser likes. */
#define HOOKLINE_NEVER __attribute__((annotate("hookline.never")))

/* As HOOKLINE_ALWAYS, and the selector `group:NAME` then chooses it. `name` is a string literal. */
#define HOOKLINE_GROUP(name) HOOKLINE_ALWAYS __attribute__((annotate("hookline.group=" name)))

/* Around a class or the rest of a file: every function declared between the two is in the group.
   Which of them become zones is decided as usual. */
#define HOOKLINE_GROUP_BEGIN(name)                                                                 \
  HOOKLINE_PRAGMA(clang attribute hookline.push(__attribute__((annotate("hookline.group=" name))), \
                                                apply_to = function))
#define HOOKLINE_GROUP_END HOOKLINE_PRAGMA(clang attribute hookline.pop)
#define HOOKLINE_PRAGMA(...) _Pragma(#__VA_ARGS__)

#else

#define HOOKLINE_GROUP(name)
#define HOOKLINE_GROUP_BEGIN(name)
#define HOOKLINE_GROUP_END
#define HOOKLINE_ALWAYS
#define HOOKLINE_NEVER

#endif

#endif
