/* Keeps track of the submits that a layer pretends have yet to run, and of their queries. */
#ifndef LAGGING_WORK_H
#define LAGGING_WORK_H

#include <pthread.h>
#include <stdlib.h>
#include <vulkan/vulkan_core.h>

enum UseKind { kReset, kWrite };
enum { kMostTracked = 4096 };

struct Range {
  VkQueryPool pool;
  uint32_t first;
  uint32_t count;
};

struct Use {
  VkCommandBuffer commands;
  enum UseKind kind;
  struct Range range;
  int submit; /* The last that had it, from 1. */
};

static pthread_mutex_t work_mutex = PTHREAD_MUTEX_INITIALIZER;
static struct Use uses[kMostTracked];
static VkFence fence_of_submit[kMostTracked];
static int use_count, last_submit, last_ended;

#define LOCKED(statement)          \
  pthread_mutex_lock(&work_mutex); \
  statement;                       \
  pthread_mutex_unlock(&work_mutex)

static void add_use(struct Use use) {
  LOCKED(if (use_count == kMostTracked) abort(); uses[use_count++] = use);
}

static void forget_uses(VkCommandBuffer commands) {
  pthread_mutex_lock(&work_mutex);
  for (int i = use_count - 1; i >= 0; --i) {
    if (uses[i].commands == commands) uses[i] = uses[--use_count];
  }
  pthread_mutex_unlock(&work_mutex);
}

static void hold_back(VkFence fence) {
  LOCKED(if (++last_submit == kMostTracked) abort(); fence_of_submit[last_submit] = fence);
}

static void hold_back_uses(VkCommandBuffer commands) {
  pthread_mutex_lock(&work_mutex);
  for (int i = 0; i < use_count; ++i) {
    if (uses[i].commands == commands) uses[i].submit = last_submit;
  }
  pthread_mutex_unlock(&work_mutex);
}

static int last_submit_with(VkFence fence) {
  int submit = last_submit;
  while (submit > last_ended && fence_of_submit[submit] != fence) --submit;
  return submit;
}

static int is_held_back(VkFence fence) {
  LOCKED(const int is_so = last_submit_with(fence) > last_ended);
  return is_so;
}

static void end_work_up_to(VkFence fence) { LOCKED(last_ended = last_submit_with(fence)); }
static void end_all_work(void) { LOCKED(last_ended = last_submit); }

static int is_to_come(enum UseKind kind, struct Range range) {
  int is_so = 0;
  pthread_mutex_lock(&work_mutex);
  for (const struct Use* use = uses; use != uses + use_count; ++use) {
    is_so |= use->kind == kind && use->submit > last_ended && use->range.pool == range.pool &&
             use->range.first < range.first + range.count &&
             range.first < use->range.first + use->range.count;
  }
  pthread_mutex_unlock(&work_mutex);
  return is_so;
}

#endif
