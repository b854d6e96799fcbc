#include "program_test.h"

namespace hookline::testing {
namespace {

using Threads = ProgramTest;
HOOKLINE_TEST_WITH_EACH_CLANG(Threads);

TEST_P(Threads, BusyThreadsKeepTheirOwnZonesAndNames) {
  Build("a.c", R"(
    ZONE void Leaf(void) { Work(); }
    ZONE void* Worker(void* number) {
      char name[16];
      sprintf(name, "worker-%ld", (long)number);
      pthread_setname_np(pthread_self(), name);
      for (long i = 0; i < 500000 * (long)number; ++i) Leaf();
      return 0;
    }
    int main(void) {
      pthread_t threads[4];
      for (long i = 0; i < 4; ++i) pthread_create(&threads[i], 0, Worker, (void*)i);
      for (int i = 0; i < 4; ++i) pthread_join(threads[i], 0);
    })");
  Record();
  EXPECT_EQ(Query("SELECT thread.name, count(*), max(depth) FROM zone "
                  "JOIN thread ON thread.id = thread_id GROUP BY 1"),
            "app 1 0; worker-0 1 0; worker-1 500001 1; worker-2 1000001 1; worker-3 1500001 1");
  EXPECT_EQ(Losses(), "");
}

TEST_P(Threads, TwoThousandAtOnce) {
  Build("a.c", R"(
    pthread_barrier_t all;
    ZONE void Leaf(void) { Work(); }
    ZONE void* Member(void* unused) { Leaf(); pthread_barrier_wait(&all); Leaf(); return 0; }
    int main(void) {
      static pthread_t threads[2000];
      pthread_barrier_init(&all, 0, 2000);
      for (int i = 0; i < 2000; ++i) pthread_create(&threads[i], 0, Member, 0);
      for (int i = 0; i < 2000; ++i) pthread_join(threads[i], 0);
    })");
  Record();
  EXPECT_EQ(
      Query("SELECT count(*), count(DISTINCT thread_id), min(depth) FROM zone WHERE name = 'Leaf'"),
      "4000 2000 1");
}

TEST_P(Threads, StartAndEndAreRecorded) {
  Build("a.cpp", R"(
    ZONE void Early() { Work(); }
    ZONE void AtExit() { Work(); }
    ZONE void KeyGone(void*) { Work(); }
    struct Local { ZONE ~Local() { Work(); } };
    int started = (Early(), atexit(AtExit));
    ZONE void Leave() { pthread_exit(nullptr); }
    ZONE void* Thread(void*) {
      thread_local Local local;
      pthread_key_t key;
      pthread_key_create(&key, KeyGone);
      pthread_setspecific(key, &local);
      Leave();
      return nullptr;
    }
    int main() { pthread_t t; pthread_create(&t, nullptr, Thread, nullptr); pthread_join(t, nullptr); })");
  Record({"--enable", "*", "--disable", "_*"});
  EXPECT_EQ(Tree(), "Early main AtExit | Thread(Leave) Local::~Local KeyGone");
}

TEST_P(Threads, ThreadSanitizerFindsNothing) {
  Build("a.c", R"(
    ZONE void* Short(void* unused) { usleep(100); return 0; }
    int main(void) {
      for (int i = 0; i < 300; ++i) { pthread_t t; pthread_create(&t, 0, Short, 0); pthread_detach(t); usleep(50); }
      usleep(200000);
    })",
        {"-fsanitize=thread"});
  Record();
  EXPECT_EQ(Calls("name = 'Short'"), "Short 300");
}

}  // namespace
}  // namespace hookline::testing
