// Something for each query of docs/cookbook.md to find, with the same answer on a busy machine.
#define _GNU_SOURCE
#include <hookline.h>
#include <pthread.h>
#include <semaphore.h>
#include <time.h>
#include <unistd.h>

#define WORK() __asm__ volatile("" ::: "memory")

static pthread_mutex_t queue = PTHREAD_MUTEX_INITIALIZER;
static sem_t waiting;
static long start_us;

HOOKLINE_NEVER static long now_us(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (now.tv_sec * 1000000) + (now.tv_nsec / 1000);
}

HOOKLINE_ALWAYS static void collide(void) { WORK(); }
HOOKLINE_ALWAYS static void chatter(void) { WORK(); }

HOOKLINE_ALWAYS static void update(int frame) {
  HOOKLINE_COUNTER("bodies", frame);
  for (int pair = 0; pair < frame; ++pair) collide();
}

// Takes longer than all that went before.
HOOKLINE_ALWAYS static void load(void) {
  HOOKLINE_ZONE("read level");
  HOOKLINE_ZONE_TEXT("castle");
  HOOKLINE_MESSAGE("loading");
  const long until_us = now_us() + (now_us() - start_us) + 50000;
  while (now_us() < until_us) usleep(1000);
}

HOOKLINE_ALWAYS static void tick(int frame) {
  update(frame);
  chatter();
  if (frame == 100) load();
}

HOOKLINE_ALWAYS static void* job(void* unused) {
  HOOKLINE_THREAD_NAME("worker");
  HOOKLINE_LOCK_WAIT("queue", &queue);
  sem_post(&waiting);
  pthread_mutex_lock(&queue);
  HOOKLINE_LOCK_HELD(&queue);
  HOOKLINE_FLOW("request", 7);
  collide();
  HOOKLINE_MUTEX_UNLOCK(&queue);
  return unused;
}

HOOKLINE_NEVER int main(void) {
  start_us = now_us();
  HOOKLINE_ALLOC("meshes", 1, 100);
  HOOKLINE_ALLOC("meshes", 2, 30);
  usleep(1000);
  HOOKLINE_FREE("meshes", 1);
  HOOKLINE_ALLOC("meshes", 3, 5);

  sem_init(&waiting, 0, 0);
  HOOKLINE_MUTEX_LOCK("queue", &queue);
  HOOKLINE_FLOW("request", 7);
  pthread_t worker;
  pthread_create(&worker, 0, job, 0);
  sem_wait(&waiting);
  usleep(1000);
  HOOKLINE_MUTEX_UNLOCK(&queue);
  pthread_join(worker, 0);

  for (int frame = 1; frame <= 100; ++frame) tick(frame);
}
