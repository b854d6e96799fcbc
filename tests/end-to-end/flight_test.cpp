// The flight recorder.

#include "hookline/support/error.h"
#include "live_test.h"

namespace hookline::testing {
namespace {

class Flight : public LiveTest {
 protected:
  void StartFrames() {
    StartProgram("a.c", R"(
      ZONE void Stumble(void) { usleep(400000); }
      ZONE void Step(void) { Work(); }
      ZONE void Tick(int slow) { Step(); if (slow) Stumble(); Work(); }
      ZONE void Round(int n) { for (int i = 1; i <= 1000; ++i) Tick(n == 2 && i == 1000); if (n == 3) abort(); })");
  }

  void Look(const std::string& snapshot) { Check({"mv", snapshot, "run.hlt"}); }
};
HOOKLINE_TEST_WITH_EACH_CLANG(Flight);

TEST_P(Flight, ASnapshotIsExactlyTheLastFramesAndImportsAlone) {
  StartFrames();
  StartRecorder({"--enable", "*", "--frame", "Tick", "--keep-last", "10", "-o", "f.hlt"});
  DoRound();
  EXPECT_EQ(Check(Ctl({"snapshot"})), dir_ / "f-1.hlt" + "\n");
  Look("f-1.hlt");
  EXPECT_EQ(Query("SELECT name, count(*), min(depth), sum(unfinished) FROM zone GROUP BY 1"),
            "Round 1 0 1; Step 10 2 0; Tick 10 1 0");
  EXPECT_EQ(Query("SELECT count(*) FROM frame"), "10");
  EXPECT_EQ(Losses(), "");
}

TEST_P(Flight, SavesOnASlowFrameAndWhenTheProgramDies) {
  StartFrames();
  StartRecorder({"--enable", "*", "--frame", "Tick", "--keep-last", "50", "--save-over", "300ms",
                 "-o", "f.hlt"});
  DoRound();
  DoRound();
  Check(Ctl({"list"}));
  Check(Ctl({"list"}));  // Two answers have a whole round of the recorder between them.
  program_->SendInput("\n");
  EXPECT_THAT(recorder_->Wait().err, HasSubstr("saved " + dir_ / "f-1.hlt"));
  EXPECT_EQ(Check({"sh", "-c", "echo *.hlt"}), "f-1.hlt f.hlt\n");
  Look("f-1.hlt");
  EXPECT_EQ(Calls(), "Round 1; Step 50; Stumble 1; Tick 50");
  Look("f.hlt");
  EXPECT_EQ(Calls(), "Round 1; Step 50; Tick 50");
}

TEST_P(Flight, KeepsADurationAndOnlyTheLatestSnapshots) {
  StartFrames();
  dir_.Write("f-2.hlt", "from another run");
  StartRecorder({"--enable", "Step", "--keep-last", "200ms", "-o", "f.hlt"});
  DoRound();
  Check({"sleep", "0.3"});
  for (int i = 0; i < 25; ++i) Check(Ctl({"snapshot"}));
  EXPECT_EQ(Check({"sh", "-c", "cat f-2.hlt; ls f-*.hlt | wc -l"}), "from another run21\n");
  Look("f-26.hlt");
  EXPECT_EQ(Query("SELECT count(*) FROM zone"), "0");
}

// Four workers serve requests from four clients, which check each answer.
constexpr std::string_view kServer = R"(
  #include <sys/socket.h>
  #include <stdatomic.h>
  atomic_int stop, planted, served, failed;
  pthread_t clients[4];
  HOOKLINE_GROUP("storage") long Lookup(long key) { if (atomic_exchange(&planted, 0)) usleep(500000); return key * key; }
  HOOKLINE_GROUP("network") void Reply(int peer, long value) { write(peer, &value, sizeof value); }
  ZONE void Handle(int peer, long key) { Reply(peer, Lookup(key)); Work(); }
  void* Worker(void* peer) { for (long key; read((long)peer, &key, sizeof key) > 0;) Handle((long)peer, key); return 0; }
  void* Client(void* peer) {
    for (long key = 0, value; !stop; ++key, ++served, usleep(100)) {
      write((long)peer, &key, sizeof key);
      if (read((long)peer, &value, sizeof value) != sizeof value || value != key * key) ++failed;
    }
    return 0;
  }
  void Round(int n) {
    for (int i = 0, pair[2]; n == 1 && i < 4; ++i) {
      pthread_t worker;
      socketpair(AF_UNIX, SOCK_STREAM, 0, pair);
      pthread_create(&worker, 0, Worker, (void*)(long)pair[0]);
      pthread_create(&clients[i], 0, Client, (void*)(long)pair[1]);
    }
    if (n == 2) planted = 1, usleep(700000);
    for (int from = served; served < from + 200;) usleep(100);
    for (int i = 0; n == 4 && i < 4; ++i) stop = 1, pthread_join(clients[i], 0);
    if (n == 4) printf("%d failed\n", failed);
  })";

TEST_P(Flight, CatchesOneSlowRequestInABusyServer) {
  StartProgram("a.c", kServer);
  DoRound();
  StartRecorder({"--frame", "Handle", "--enable", "group:network", "--keep-last", "100",
                 "--save-over", "450ms", "-o", "f.hlt"});
  Check(Ctl({"disable", "group:network"}));
  Check(Ctl({"enable", "group:storage"}));
  DoRound();
  DoRound();
  EXPECT_EQ(StopRecorder().status, 0);
  DoRound();
  EXPECT_THAT(program_->Wait().out, HasSubstr("\n0 failed\n"));
  Look("f-1.hlt");
  EXPECT_EQ(
      Query("SELECT z.name FROM frame f JOIN zone z ON z.parent_id = f.zone_id WHERE z.dur > 45e7"),
      "Lookup");
  EXPECT_EQ(Query("SELECT count(DISTINCT thread_id) FROM frame"), "4");
}

}  // namespace
}  // namespace hookline::testing
