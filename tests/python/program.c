// Three threads in turn, of which the first and last share a name; then 50 frames of uneven length.
#define _GNU_SOURCE
#include <hookline.h>
#include <pthread.h>

HOOKLINE_ALWAYS static void work(int steps) {
  for (volatile int step = 0; step < steps;) step = step + 1;
}

HOOKLINE_ALWAYS static void tick(int frame) {
  work(1000);
  work(1000 + frame * 37 % 50 * 200);
}

HOOKLINE_ALWAYS static void* job(void* name) {
  pthread_setname_np(pthread_self(), name);
  work(1000);
  return 0;
}

HOOKLINE_NEVER int main(void) {
  char* names[] = {"worker", "loader", "worker"};
  for (int index = 0; index < 3; ++index) {
    pthread_t thread;
    pthread_create(&thread, 0, job, names[index]);
    pthread_join(thread, 0);
  }
  for (int frame = 0; frame < 50; ++frame) tick(frame);
}
