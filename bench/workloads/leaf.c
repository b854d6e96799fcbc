// Nothing but calls to a tiny function, the purest measure of a hook. Usage: leaf MILLIONS
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) unsigned leaf(unsigned state) { return state + 1; }

int main(int argc, char** argv) {
  const long calls = 1000000L * (argc > 1 ? atoi(argv[1]) : 1);
  unsigned state = 0;
  for (long call = 0; call < calls; ++call) state = leaf(state);
  printf("%u\n", state);
}
