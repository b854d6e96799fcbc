// server            a frame for each line of input, which it answers
// server fast|slow  200 frames; when slow, each twentieth waits in `load`
// server busy       100 frames of 3,000 zones each, one with a hostile name
// server stubborn   as without an argument, and it ignores SIGTERM
// server fail       exits with 3
#include <hookline.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

HOOKLINE_ALWAYS static void parse(void) {
  for (volatile int step = 0; step < 20;) step = step + 1;
}

HOOKLINE_ALWAYS static void load(int wait_us) {
  if (wait_us != 0) usleep(wait_us);
}

HOOKLINE_ALWAYS static void serve(int parses, int wait_us) {
  for (int count = 0; count < parses; ++count) parse();
  load(wait_us);
}

HOOKLINE_NEVER int main(int argc, char** argv) {
  const char* mode = argc > 1 ? argv[1] : "";
  const int is_slow = strcmp(mode, "slow") == 0;
  if (is_slow || strcmp(mode, "fast") == 0) {
    for (int frame = 1; frame <= 200; ++frame) serve(1, is_slow && frame % 20 == 0 ? 20000 : 0);
  } else if (strcmp(mode, "busy") == 0) {
    for (int frame = 1; frame <= 100; ++frame) serve(2998, 0);
    HOOKLINE_ZONE("_<img src=x onerror=alert(1)>$\\bad$");
    usleep(20000);
  } else if (strcmp(mode, "fail") == 0) {
    serve(1, 0);
    return 3;
  } else {
    if (strcmp(mode, "stubborn") == 0) signal(SIGTERM, SIG_IGN);
    for (char line[80]; fgets(line, sizeof line, stdin) != NULL; fflush(stdout)) {
      serve(1, 0);
      fputs(line, stdout);
    }
  }
}
