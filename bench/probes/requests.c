// A million short requests; one in 500 is slow. Usage: requests THREADS EXTRA_CALLS_A_REQUEST
#include <hookline.h>
#include <pthread.h>
#include <stdlib.h>

enum { kMostThreads = 1000, kRequests = 1000000 };

static int thread_count;
static int extra_calls;

HOOKLINE_NEVER static void Spin(int rounds) {
  for (int i = 0; i < rounds; ++i) __asm__ volatile("");
}

HOOKLINE_ALWAYS static void Parse(int request) { Spin(200 + (request % 300)); }
HOOKLINE_ALWAYS static void Look(int request) { Spin(request % 500 == 0 ? 50000 : 300); }
HOOKLINE_ALWAYS static void Reply(int request) { Spin(100 + (request % 100)); }

HOOKLINE_ALWAYS static void Log(void) { Spin(1); }

HOOKLINE_ALWAYS static void Serve(int request) {
  Parse(request);
  Look(request);
  Reply(request);
  for (int i = 0; i < extra_calls; ++i) Log();
  Spin(1);
}

static void* Work(void* unused) {
  for (int request = 0; request < kRequests / thread_count; ++request) Serve(request);
  return unused;
}

int main(int argc, char** argv) {
  if (argc != 3 || atoi(argv[1]) > kMostThreads) return 2;
  thread_count = atoi(argv[1]);
  extra_calls = atoi(argv[2]);
  pthread_t threads[kMostThreads];
  for (int i = 0; i < thread_count; ++i) pthread_create(&threads[i], 0, Work, 0);
  for (int i = 0; i < thread_count; ++i) pthread_join(threads[i], 0);
}
