#include <sys/utsname.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <optional>
#include <sstream>
#include <thread>

#include "hookline/support/error.h"
#include "hookline/support/file.h"
#include "program_test.h"

namespace hookline::testing {
namespace {

constexpr const char* kPlain = HOOKLINE_BUILD_DIR "/tests/probes/plain";

class Probes : public ProgramTest {
 protected:
  void SetUp() override {
    utsname system{};
    uname(&system);
    if (geteuid() != 0 || system.machine != std::string_view("x86_64") ||
        strverscmp(system.release, "6.10") < 0 ||
        Run(Hookline({"doctor", "--format", "csv"})).out.find("BPF,ok") == std::string::npos) {
      GTEST_SKIP() << "needs root, BPF, x86-64 and Linux 6.10";
    }
  }

  Outcome Probe(const Words& options, const Words& command) {
    return Run(Hookline(Words{"record"} + options + Words{"--"} + command));
  }

  void BuildPlugin() {
    dir_.Write("plugin.c",
               R"(
      void plugin_draw(void) {}
      void plugin_step(void) { plugin_draw(); }
      __attribute__((constructor)) void plugin_start(void) {})");
    Check({"gcc", "-O2", "-fPIC", "-Wl,-z,now", "-shared", "plugin.c", "-o", "plugin.so"});
  }

  [[nodiscard]] std::string ShortTree() const {
    std::string tree = Tree();
    for (size_t at = 0; (at = tree.find("game::")) != std::string::npos;) tree.erase(at, 6);
    return tree;
  }
};

TEST_P(Probes, AGccProgramHasItsZonesFromTheFirstCall) {
  const Outcome outcome =
      Probe({"--enable", "game::*", "--frame", "game::Frame"}, {kPlain, "frames"});
  EXPECT_THAT(outcome.err, HasSubstr("probing 14 functions without hooks, at about "));
  EXPECT_THAT(outcome.err, HasSubstr("recorded 25 zones from 2 threads of 1 process"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("no zones")));
  const std::string frame = "Frame(Update(Leaf) Render(Leaf Leaf)) ";
  EXPECT_EQ(ShortTree(),
            "Start(Early) " + frame + frame + frame + "Recurse(Recurse(Recurse)) | Update(Leaf)");
  EXPECT_EQ(Query("SELECT count(*), (SELECT group_concat(name) FROM thread), "
                  "(SELECT total(partial) FROM function_stats) > 0 FROM frame"),
            "3 \"plain worker\" 0");
  EXPECT_EQ(Losses(), "");
}

TEST_P(Probes, AFrameLastsThroughItsTailCalls) {
  Probe({"--frame", "game::Frame", "--enable", "game::Leaf"}, {"env", kPlain, "frames"});
  EXPECT_EQ(ShortTree(),
            "Frame(Leaf Leaf Leaf) Frame(Leaf Leaf Leaf) Frame(Leaf Leaf Leaf) | Leaf");
  // Within the rounding to whole zones of hooks.
  EXPECT_EQ(Query("SELECT count(*) FROM frame, probe, function f, capture "
                  "WHERE f.id = function_id AND f.name = 'game::Leaf' AND cost_dur > 100 "
                  "AND abs(overhead_dur - min(frame.dur, 3 * cost_dur)) <= zone_cost_ps / 250"),
            "3");
}

TEST_P(Probes, ATailCallIntoAnotherFileIsFollowedBackToAKnownCaller) {
  const Outcome outcome = Probe(
      {"--enable", "Present", "--enable", "getppid", "--enable", "game::Leaf"}, {kPlain, "away"});
  EXPECT_EQ(ShortTree(), "Present(getppid) Leaf Present getppid");
  EXPECT_THAT(outcome.err, HasSubstr("some zones of 'Present' end early"));
}

TEST_P(Probes, DebugInformationGivesThePlaceAndShowsInlinedCopies) {
  const Outcome outcome = Probe({"--enable", "Inlined", "--enable", "Present"}, {kPlain, "away"});
  EXPECT_THAT(outcome.err, HasSubstr("'Inlined' has copies whose calls leave no zone"));
  EXPECT_EQ(
      Query("SELECT f.name, calls, partial, file LIKE '%/plain.cc' AND line > 0 FROM function f "
            "JOIN function_stats ON function_id = id WHERE calls > 0 ORDER BY 1"),
      "Inlined 1 1 1; Present 2 0 1");
}

TEST_P(Probes, ExceptionsAndLongJumpsPassThroughAndEndTheZones) {
  const Outcome outcome =
      Probe({"--enable", "game::*", "--disable", "game::Start"}, {kPlain, "unwind"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out, "0 5 6");
  EXPECT_EQ(ShortTree(),
            "Early Catch(Pass(Throw Guard::~Guard)) Catch(Pass(Throw Guard::~Guard)) Throw Leaf "
            "Jump Leaf");
}

TEST_P(Probes, UnusualCodeIsFollowedOrRefused) {
  dir_.Write("preset.toml",
             "enable = ['group:odd', 'game::Leaf', 'game::Split']\n"
             "[groups]\nodd = ['shape_*', 'with_data', 'indirect']\n");
  const Outcome outcome = Probe({"--preset", "preset.toml"}, {kPlain, "shapes"});
  EXPECT_EQ(outcome.out, "909090c3 1 7 9");
  EXPECT_THAT(outcome.err, HasSubstr("cannot probe 'with_data' in plain: it has data in its code"));
  EXPECT_THAT(outcome.err, HasSubstr("cannot probe 'indirect' in plain: it is an ifunc"));
  EXPECT_EQ(ShortTree(),
            "shape_locked Split(Leaf) Split shape_loop shape_branch(Leaf) shape_branch Leaf "
            "shape_computed(Leaf) shape_computed Leaf");
}

TEST_P(Probes, ALibcFunctionMarksFrames) {
  const Outcome outcome =
      Probe({"--frame-between", "getppid", "--enable", "gamee::Leaf"}, {kPlain, "libc"});
  EXPECT_THAT(outcome.err,
              HasSubstr("'gamee::Leaf' matches no function; did you mean 'game::Leaf'"));
  EXPECT_EQ(Query("SELECT f.name, calls, module LIKE '%/libc.so.6', (SELECT count(*) FROM frame) "
                  "FROM function_stats JOIN function f ON id = function_id WHERE calls > 0"),
            "getppid 4 1 3");
}

TEST_P(Probes, NothingIsMissedAfterExecOrDlopen) {
  BuildPlugin();
  Probe({"--enable", "plugin_*", "--enable", "game::Early"},
        {"sh", "-c", fmt::format("exec '{}' plugin", kPlain)});
  EXPECT_EQ(ShortTree(), "Early plugin_start plugin_step(plugin_draw)");
  EXPECT_EQ(Query("SELECT max(partial) FROM function_stats WHERE calls > 0"), "0");
}

TEST_P(Probes, WhatAChildDoesBeforeItIsProbedIsToldAsMissing) {
  const Outcome outcome = Probe({"--enable", "game::Update"}, {kPlain, "fork"});
  EXPECT_THAT(outcome.err, HasSubstr("calls from then are missing"));
  EXPECT_EQ(Query("SELECT was_off FROM function JOIN probe ON function_id = id"), "1");
}

TEST_P(Probes, BroadSelectorsProbeNothing) {
  const Outcome everything =
      Probe({"--scheduler", "on", "--enable", "*", "--enable", "g*"}, {kPlain, "libc"});
  EXPECT_THAT(everything.err, HasSubstr("give a name or module:FILE"));
  EXPECT_EQ(Query("SELECT count(*) FROM zone"), "0");

  const Outcome libc = Probe({"--enable", "module:libc.so.6"}, {kPlain, "libc"});
  EXPECT_EQ(libc.status, 2);
  EXPECT_EQ(libc.out, "");
  EXPECT_THAT(libc.err, HasSubstr("the limit is 1000"));
}

TEST_P(Probes, AWithdrawnOneDoesNotSpoilTheFramesOfItsInstrumentedNamesake) {
  Build("plugin.c", "ZONE unsigned alarm(unsigned seconds) { Work(); return 0; }",
        {"-shared", "-fPIC", "-o", "plugin.so"});
  Build("app.c", R"(
    int main(void) {
      unsigned (*tick)(unsigned) = dlsym(dlopen("./plugin.so", RTLD_NOW), "alarm");
      for (int i = 0; i < 5; ++i) tick(0);
      usleep(50000);
    })");
  Probe({"--frame", "alarm"}, {"./app"});
  EXPECT_EQ(Query("SELECT count(*), (SELECT count(*) FROM probe) FROM frame"), "5 1");
}

TEST_P(Probes, TheyNestWithHooks) {
  Build("app.c", R"(
    ZONE int Compare(const void* a, const void* b) { HOOKLINE_ZONE("getpid_site"); return getppid() < 0; }
    ZONE void getpids(void) { int pair[2] = {0}; qsort(pair, 2, sizeof *pair, Compare); Work(); }
    void* Thread(void* unused) { getppid(); getpids(); return 0; }
    HOOKLINE_NEVER int main(void) {
      for (int i = 0; i < 500; ++i) getpids();
      if (fork() == 0) { getpids(); _exit(getpid() < 0); }
      wait(0);
      pthread_t thread;
      pthread_create(&thread, 0, Thread, 0);
      pthread_join(thread, 0);
    })");
  // The pattern matches an instrumented function, and so not libc's `getpid`.
  const Outcome outcome = Probe(
      {"--enable", "getpid*", "--enable", "Compare", "--enable", "qsort", "--enable", "getppid"},
      {"./app"});
  EXPECT_THAT(outcome.err, HasSubstr("from 3 threads of 2 processes"));
  EXPECT_EQ(
      Query("SELECT depth, name, count(*) FROM zone GROUP BY 1, 2"),
      "0 getpids 502; 0 getppid 1; 1 qsort 502; 2 Compare 502; 3 getpid_site 502; 4 getppid 502");
  EXPECT_EQ(Query("SELECT count(*) FROM thread"), "3");
  EXPECT_EQ(Losses(), "");
}

TEST_P(Probes, WithoutPrivilegesOneLineSaysWhatIsMissing) {
  const Outcome outcome = Run(Words{"setpriv", "--bounding-set=-bpf,-sys_admin"} +
                              Hookline({"record", "--enable", "game::*", "--", kPlain, "unwind"}));
  EXPECT_EQ(outcome.out, "0 5 6");
  EXPECT_THAT(outcome.err, ::testing::StartsWith(
                               "hookline: code without hooks is not recorded: probes are refused"));
  EXPECT_THAT(outcome.err, HasSubstr("use sudo"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("matches no")));
}

class LiveProbes : public Probes {
 protected:
  void Attach(const Words& options) {
    program_.emplace(Words{kPlain, "serve"}, dir_.path());
    program_->AwaitOutput("ready 0");
    recorder_.emplace(Hookline({"record", "--pid", std::to_string(program_->pid())}) + options,
                      dir_.path());
    Await([&] { return Ctl({"list", "game::Leaf"}).status == 0; });
  }

  void Order(std::string_view letters) {
    program_->SendInput(letters);
    program_->AwaitOutput(fmt::format("ready {}\n", orders_ += letters.size()));
  }

  Outcome Ctl(const Words& words) {
    return Run(Hookline(Words{"ctl", std::to_string(recorder_->pid())} + words));
  }

  static void Await(const std::function<bool()>& condition) {
    for (int attempt = 0; !condition(); ++attempt) {
      if (attempt == 1000) Fail("waited in vain");
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  }

  // A probe is a breakpoint in a private copy of a page of code.
  static bool HasProbes(const Child& program) {
    const std::string folder = fmt::format("/proc/{}/", program.pid());
    const std::string maps = ReadWholeFile(folder + "maps");
    std::istringstream line(maps.substr(maps.rfind('\n', maps.find("r-xp")) + 1));
    uint64_t begin = 0, end = 0, offset = 0;
    char dash = 0;
    std::string permissions;
    line >> std::hex >> begin >> dash >> end >> permissions >> offset;
    std::string code(end - begin, '\0');
    File::OpenForReading(folder + "mem").ReadAt(begin, code);
    return code != ReadWholeFile(kPlain).substr(offset, code.size());
  }

  Outcome Stop(int signal = SIGINT) {
    kill(recorder_->pid(), signal);
    return recorder_->Wait();
  }

  std::optional<Child> program_;
  std::optional<Child> recorder_;
  size_t orders_ = 0;
};

TEST_P(LiveProbes, CtlSwitchesThemInThreadsChildrenAndLaterLibraries) {
  BuildPlugin();
  Attach({"--scheduler", "on"});
  EXPECT_THAT(Ctl({"list", "game::Up*", "--format", "csv"}).out, HasSubstr("off,game::Update"));
  Order("u");
  EXPECT_THAT(Ctl({"enable", "game::Update", "game::Leaf"}).err, HasSubstr("enabled 1 function"));
  EXPECT_THAT(Ctl({"list", "game::Up*", "--format", "csv"}).out, HasSubstr("on,game::Update"));
  Order("ut");
  EXPECT_EQ(Ctl({"disable", "game::Leaf"}).status, 0);
  EXPECT_THAT(Ctl({"enable", "plugin_step"}).err, HasSubstr("The rule stays"));
  Order("uflu");
  Await([&] {
    return Ctl({"list", "--format", "csv"}).out.find("on,plugin_step") != std::string::npos;
  });
  Order("pt");
  EXPECT_THAT(Ctl({"enable", "module:libc.so.6"}).err, HasSubstr("the limit is 1000"));
  Stop();
  EXPECT_THAT(ShortTree(),
              ::testing::MatchesRegex(
                  R"(Update\(Leaf\) Update \| Update\(Leaf\) \| (Update )?plugin_step \| Update)"));
  EXPECT_EQ(Query("SELECT min(partial) FROM function_stats WHERE calls > 0"), "1");
}

TEST_P(LiveProbes, TheyTouchNoOtherProcessAndGoWithTheRecorder) {
  const Child bystander({kPlain, "serve"}, dir_.path());
  bystander.AwaitOutput("ready 0");
  Attach({"--enable", "game::Update"});
  Await([&] { return HasProbes(*program_); });
  EXPECT_FALSE(HasProbes(bystander));
  Stop(SIGKILL);
  Await([&] { return !HasProbes(*program_); });
  Order("u");
  EXPECT_EQ(program_->Wait().status, 0);
}

TEST_P(LiveProbes, DropsAreCounted) {
  Attach({"--enable", "game::Leaf"});
  Await([&] { return HasProbes(*program_); });
  kill(recorder_->pid(), SIGSTOP);
  Order("mm");
  kill(recorder_->pid(), SIGCONT);
  EXPECT_THAT(Stop().err, HasSubstr("the loss table says where"));
  EXPECT_EQ(Query("SELECT sum(events) > 0, sum(events) + (SELECT count(*) FROM zone) FROM loss "
                  "WHERE reason = 'dropped'"),
            "1 200000");
}

#define HOOKLINE_TEST_WITH_ONE_CLANG(Suite) \
  INSTANTIATE_TEST_SUITE_P(Clang, Suite, ::testing::Values(std::min({HOOKLINE_CLANG_MAJORS})))
HOOKLINE_TEST_WITH_ONE_CLANG(Probes);
HOOKLINE_TEST_WITH_ONE_CLANG(LiveProbes);

}  // namespace
}  // namespace hookline::testing
