#include <hookline.h>

void Sites(void);

void Sites(void) {
  HOOKLINE_ZONE("a");
  {
    HOOKLINE_ZONE("b");
    HOOKLINE_FRAME_MARK("note");
  }
}
