// A loop over one manual zone. Usage: manual_zones COUNT
#include <hookline.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  for (long count = argc > 1 ? atol(argv[1]) : 0; count > 0; --count) {
    HOOKLINE_ZONE("lap");
  }
  return 0;
}
