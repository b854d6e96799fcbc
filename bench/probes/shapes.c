// Captures of awkward shapes. Usage: shapes small|deep|threads|events
// Each call of Tick is a frame, and one frame in a hundred is slow.
#include <hookline.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { kWorkers = 500, kJobsInFrame = 20, kDeepest = 4000, kPool = 4096 };

static _Thread_local unsigned seed = 1;

HOOKLINE_NEVER static unsigned Random(unsigned below) {
  seed = (seed * 1103515245) + 12345;
  return (seed >> 8) % below;
}

HOOKLINE_NEVER static void Spin(unsigned rounds) {
  for (unsigned i = 0; i < rounds; ++i) __asm__ volatile("");
}

HOOKLINE_ALWAYS static void Move(void) { Spin(50 + Random(100)); }
HOOKLINE_ALWAYS static void Load(void) { Spin(3000000); }

HOOKLINE_ALWAYS static void Job(void) {
  Move();
  Spin(Random(200));
}

static void Small(int frame) {
  for (int i = 0; i < 40 + (frame % 7); ++i) Job();
}

// A recursive-descent parser, whose paths hardly ever repeat.
static void Descend(unsigned levels);

HOOKLINE_ALWAYS static void ParseList(unsigned levels) {
  Descend(levels);
  Spin(20);
}

HOOKLINE_ALWAYS static void ParseMap(unsigned levels) {
  Descend(levels);
  Move();
}

HOOKLINE_NEVER static void Descend(unsigned levels) {
  if (levels != 0) (Random(3) != 0 ? ParseList : ParseMap)(levels - 1);
}

static void Deep(int frame) {
  for (int i = 0; i < 3 + (frame % 2); ++i) Descend(Random(kDeepest));
}

static pthread_barrier_t barrier;

static void* Work(void* unused) {
  for (;;) {
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < kJobsInFrame; ++i) Job();
    pthread_barrier_wait(&barrier);
  }
  return unused;
}

static void Threads(int frame) {
  if (frame == 0) {
    pthread_barrier_init(&barrier, 0, kWorkers + 1);
    pthread_t thread = 0;
    for (int i = 0; i < kWorkers; ++i) pthread_create(&thread, 0, Work, 0);
  }
  pthread_barrier_wait(&barrier);
  pthread_barrier_wait(&barrier);
}

HOOKLINE_ALWAYS static void Spawn(int frame) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  static void* blocks[kPool];
  void** const block = &blocks[Random(kPool)];
  const unsigned bytes = 16 + Random(500);
  HOOKLINE_MUTEX_LOCK("pool", &mutex);
  if (*block) HOOKLINE_FREE("pool", *block);
  free(*block);
  *block = malloc(bytes);
  HOOKLINE_ALLOC("pool", *block, bytes);
  HOOKLINE_MUTEX_UNLOCK(&mutex);
  HOOKLINE_COUNTER("bytes", bytes);
  if (bytes % 10 == 0) HOOKLINE_MESSAGE("spawned");
  HOOKLINE_FLOW("spawn", frame);
  Spin(10000);
}

static void Events(int frame) {
  for (int i = 0; i < 250; ++i) Spawn(frame);
}

HOOKLINE_ALWAYS static void Tick(void (*body)(int), int frame) {
  body(frame);
  if (frame % 100 == 50) Load();
  Spin(1);
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*body)(int);
    int frames;
  } kShapes[] = {{"small", Small, 600},
                 {"deep", Deep, 2000},
                 {"threads", Threads, 1000},
                 {"events", Events, 2000}};
  for (size_t i = 0; argc == 2 && i < sizeof kShapes / sizeof *kShapes; ++i) {
    if (strcmp(argv[1], kShapes[i].name) != 0) continue;
    for (int frame = 0; frame < kShapes[i].frames; ++frame) Tick(kShapes[i].body, frame);
    return 0;
  }
  return 2;
}
