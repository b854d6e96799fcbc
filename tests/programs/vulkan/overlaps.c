/* Lets its calls overlap its work, each other or its exit.
   Usage: overlaps SCENARIO, of those that `main` lists. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "scenario.h"

static pthread_t spawn(void* (*action)(void*), void* argument) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, action, argument) != 0) abort();
  return thread;
}

static VkCommandBuffer labelled(const char* text, VkFlags usage) {
  return spin_alone(begin(text, usage, NULL), text);
}

static void run(const char* text, int count) {
  for (int i = 0; i < count; ++i) {
    submit(gpu.queue, 1, (VkCommandBuffer[]){labelled(text, 0)}, fence);
    await();
  }
}

/* One command buffer, with two frames in flight. Without SIMULTANEOUS that breaks a rule. */
static void fly(VkFlags usage) {
  VkCommandBuffer commands = labelled("flight", usage);
  VkFence fences[] = {fence, make_fence(0)};
  for (int i = 0; i < 10; ++i) {
    fence = fences[i % 2];
    if (i >= 2) await();
    submit(gpu.queue, 1, &commands, fence);
  }
  CHECK(vkQueueWaitIdle(gpu.queue));
}

static void* exit_after_work(void* unused) {
  (void)unused;
  run("work", 3);
  exit(0);
}

static void* start_and_work(void* unused) {
  start();
  run("work", 3);
  return unused;
}

static void work_late(void) { run("late", 2); }

/* It learns of the end by asking, which is no wait. */
static void close_late(void) {
  submit(gpu.queue, 1, (VkCommandBuffer[]){labelled("last", 0)}, fence);
  while (vkGetFenceStatus(gpu.device, fence) == VK_NOT_READY) usleep(1000);
  vkDestroyFence(gpu.device, fence, NULL);
  close_gpu(&gpu);
}

static void* await_fence(void* unused) {
  await();
  return unused;
}

static void hand_over_fence(void) {
  VkCommandBuffer commands = labelled("work", 0);
  const pthread_t waiter = spawn(await_fence, NULL);
  submit(gpu.queue, 1, &commands, fence);
  pthread_join(waiter, NULL);
}

static void read_own_query(void) {
  VkQueryPool queries;
  CHECK(vkCreateQueryPool(
      gpu.device,
      INFO(VkQueryPoolCreateInfo, QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, 1),
      NULL, &queries));
  VkCommandBuffer commands = begin("own", 0, NULL);
  vkCmdResetQueryPool(commands, queries, 0, 1);
  vkCmdWriteTimestamp(commands, ALL, queries, 0);
  submit(gpu.queue, 1, (VkCommandBuffer[]){spin_alone(commands, "work")}, fence);
  await();
  uint32_t ticks;
  CHECK(vkGetQueryPoolResults(gpu.device, queries, 0, 1, 4, &ticks, 4, VK_QUERY_RESULT_WAIT_BIT));
}

enum { kThreads = 4, kEach = 10 };

static void* submit_each(void* commands) {
  for (int i = 0; i < kEach; ++i)
    submit(gpu.queue, 1, (VkCommandBuffer*)commands + i, VK_NULL_HANDLE);
  return NULL;
}

/* Only for a queue that is internally synchronized. */
static void submit_at_once(void) {
  VkCommandBuffer commands[kThreads][kEach];
  for (int i = 0; i < kThreads * kEach; ++i) {
    VkCommandBuffer one = begin("work", 0, NULL);
    barrier(one, ALL, ALL);
    commands[i / kEach][i % kEach] = end(one);
  }
  pthread_t threads[kThreads];
  for (int i = 0; i < kThreads; ++i) threads[i] = spawn(submit_each, commands[i]);
  for (int i = 0; i < kThreads; ++i) pthread_join(threads[i], NULL);
  CHECK(vkQueueWaitIdle(gpu.queue));
}

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  if (strcmp(argv[1], "thread") == 0) return pthread_join(spawn(start_and_work, NULL), NULL);
  start();
  if (strcmp(argv[1], "exit") == 0) pthread_join(spawn(exit_after_work, NULL), NULL);
  if (strcmp(argv[1], "flight") == 0) fly(SIMULTANEOUS);
  if (strcmp(argv[1], "reckless") == 0) fly(0);
  if (strcmp(argv[1], "handover") == 0) hand_over_fence();
  if (strcmp(argv[1], "query") == 0) read_own_query();
  if (strcmp(argv[1], "throng") == 0) submit_at_once();
  if (strcmp(argv[1], "stay") == 0) {
    run("work", 100);
    input_has_ended(-1);
  }
  if (strcmp(argv[1], "late") == 0 || strcmp(argv[1], "close") == 0) {
    run("early", 1);
    atexit(strcmp(argv[1], "late") == 0 ? work_late : close_late);
  }
  return 0;
}
