/* Marks for functions in programs built with Hookline's flag. Other compilers ignore them. */
#ifndef HOOKLINE_H
#define HOOKLINE_H

#ifdef __clang__

/* Every call of this function can be a zone: it is guarded whatever its size, and not inlined. */
#define HOOKLINE_ALWAYS __attribute__((annotate("hookline.always")))

/* This function gets no guard, and is inlined as the optimiser likes. */
#define HOOKLINE_NEVER __attribute__((annotate("hookline.never")))

#else

#define HOOKLINE_ALWAYS
#define HOOKLINE_NEVER

#endif

#endif
