// A frame loop whose slow frames have a cause that hooks cannot see. Its argument names which.
#include <hookline.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <mutex>
#include <string>
#include <thread>

extern "C" void Crunch(int microseconds);  // Of outside_library.c, which has no hooks.

#define ZONE [[gnu::noinline]] HOOKLINE_ALWAYS

namespace {

constexpr int kSpikeUs = 20'000;

std::string cause;
std::array<int, 2> to_helper;
std::array<int, 2> from_helper;
std::mutex mutex;
sem_t asked;
sem_t held;
bool is_over = false;
volatile int sink;

bool Pass(int descriptor, bool sends) {
  char byte = 0;
  return (sends ? write(descriptor, &byte, 1) : read(descriptor, &byte, 1)) == 1;
}

// Another process, which answers late.
void Help() {
  prctl(PR_SET_NAME, "server");
  close(to_helper[1]);
  while (Pass(to_helper[0], false)) {
    usleep(kSpikeUs);
    Pass(from_helper[1], true);
  }
  _exit(0);
}

}  // namespace

ZONE void Save() {
  const std::scoped_lock lock(mutex);
  sem_post(&held);
  usleep(kSpikeUs);
}

ZONE void Update() {
  if (cause == "sleep") {
    usleep(kSpikeUs);  // The sleep.
  } else if (cause == "read") {
    Pass(to_helper[1], true);
    Pass(from_helper[0], false);
  } else if (cause == "mutex") {
    sem_post(&asked);
    sem_wait(&held);
    const std::scoped_lock lock(mutex);
  } else if (cause == "faults") {
    constexpr size_t kBytes = 32 << 20;
    void* memory = mmap(nullptr, kBytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, kBytes, MADV_NOHUGEPAGE);
    std::memset(memory, 1, kBytes);
    munmap(memory, kBytes);
  } else {
    Crunch(kSpikeUs);  // The hot loop.
  }
  sink = 0;  // No call above is the last thing done, which would hide this function from samples.
}

ZONE void Tick(int frame) {
  Crunch(300);
  if (frame % 10 == 7) Update();
  sink = 0;
}

int main(int argc, char** argv) {
  cause = argc > 1 ? argv[1] : "";
  const int frames = argc > 2 ? std::stoi(argv[2]) : 50;
  if (pipe(to_helper.data()) != 0 || pipe(from_helper.data()) != 0) return 1;
  sem_init(&asked, 0, 0);
  sem_init(&held, 0, 0);
  if (cause == "read" && fork() == 0) Help();
  std::thread saver([] {
    pthread_setname_np(pthread_self(), "saver");
    for (sem_wait(&asked); !is_over; sem_wait(&asked)) Save();
  });
  for (int frame = 0; frame < frames; ++frame) Tick(frame);
  is_over = true;
  sem_post(&asked);
  saver.join();
  close(to_helper[1]);
  wait(nullptr);
}
