// A million short requests on 64 threads; one in 500 is slow.
#include <hookline.h>
#include <pthread.h>

enum { kThreads = 64, kRequests = 1000000 / kThreads };

HOOKLINE_NEVER static void Spin(int rounds) {
  for (int i = 0; i < rounds; ++i) __asm__ volatile("");
}

HOOKLINE_ALWAYS static void Parse(int request) { Spin(200 + (request % 300)); }
HOOKLINE_ALWAYS static void Look(int request) { Spin(request % 500 == 0 ? 50000 : 300); }
HOOKLINE_ALWAYS static void Reply(int request) { Spin(100 + (request % 100)); }

HOOKLINE_ALWAYS static void Serve(int request) {
  Parse(request);
  Look(request);
  Reply(request);
  Spin(1);
}

static void* Work(void* unused) {
  for (int request = 0; request < kRequests; ++request) Serve(request);
  return unused;
}

int main(void) {
  pthread_t threads[kThreads];
  for (int i = 0; i < kThreads; ++i) pthread_create(&threads[i], 0, Work, 0);
  for (int i = 0; i < kThreads; ++i) pthread_join(threads[i], 0);
}
