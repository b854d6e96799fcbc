// C++20 coroutines, which the compiler splits into a function for the call and one for resuming.

#include "program_test.h"

namespace hookline::testing {
namespace {

class Coroutines : public ProgramTest {
 protected:
  // `co_await Pause{}` leaves the coroutine in `paused`, and `co_await task` runs another one.
  static constexpr std::string_view kTask = R"(
    #include <coroutine>
    using Handle = std::coroutine_handle<>;
    Handle paused;
    struct Pause : std::suspend_always { void await_suspend(Handle self) { paused = self; } };
    struct Task : std::suspend_always {
      struct promise_type {
        struct GoBack : std::suspend_always {
          Handle to;
          Handle await_suspend(Handle) noexcept { return to; }
        };
        Handle caller = std::noop_coroutine();
        Task get_return_object() { return {{}, std::coroutine_handle<promise_type>::from_promise(*this)}; }
        std::suspend_always initial_suspend() { return {}; }
        GoBack final_suspend() noexcept { return {{}, caller}; }
        void return_void() {}
        void unhandled_exception() { throw; }
      };
      std::coroutine_handle<promise_type> handle;
      Handle await_suspend(Handle caller) { handle.promise().caller = caller; return handle; }
    };
    ZONE void Step() { Work(); })";

  void BuildWithTask(std::string_view source, const Words& options = {}) {
    Build("a.cpp", std::string(kTask).append(source), Words{"-std=c++20"} + options);
  }
};
HOOKLINE_TEST_WITH_EACH_CLANG(Coroutines);

TEST_P(Coroutines, EachResumptionIsAZoneOnItsOwnThread) {
  for (const Words& options : {Words{"-O0"}, Words{"-O2"}, Words{"-flto=thin", "-fuse-ld=lld"},
                               Words{"-flto=full", "-fuse-ld=lld"}}) {
    SCOPED_TRACE(options.front());
    BuildWithTask(R"(
      ZONE Task Job() { Step(); co_await Pause{}; Step(); Step(); co_await Pause{}; Step(); throw 1; }
      ZONE void* Other(void*) { paused.resume(); Work(); return nullptr; }
      int main() {
        paused = Job().handle;
        paused.resume();
        pthread_t thread;
        pthread_create(&thread, nullptr, Other, nullptr);
        pthread_join(thread, nullptr);
        try { paused.resume(); } catch (int) { Step(); }
      })",
                  options);
    Record({"--enable", "re:^(main|Job|Step|Other)$"});
    EXPECT_EQ(Tree(), "main(Job Job(Step) Job(Step) Step) | Other(Job(Step Step))");
    EXPECT_EQ(Losses(), "");
  }
}

TEST_P(Coroutines, AManualZoneEndsAtTheSuspensionAndItsLateExitEndsNoOther) {
  BuildWithTask(R"(
    ZONE Task Job() { HOOKLINE_ZONE("manual"); Step(); co_await Pause{}; Step(); }
    ZONE void Deep(int depth) { depth ? Deep(depth - 1) : paused.resume(); Step(); Work(); }
    int main() { Job().handle.resume(); Deep(2); })");
  Record({"--enable", "*"});
  EXPECT_EQ(Tree(), "main(Job Job(manual(Step)) Deep(Deep(Deep(Job(Step) Step) Step) Step))");
}

TEST_P(Coroutines, EndlessTransfersBetweenThemTakeNoStack) {
  for (const Words& options : {Words{"-O2"}, Words{"-flto=thin", "-fuse-ld=lld"}}) {
    SCOPED_TRACE(options.front());
    BuildWithTask(R"(
      ZONE Task Inner() { for (;;) { Step(); co_await Task::promise_type::GoBack{{}, paused}; } }
      ZONE Task Outer(Task inner) { for (int i = 0; i < 100000; ++i) co_await inner; }
      int main() { paused = Outer(Inner()).handle; paused.resume(); Step(); })",
                  options);
    Record({"--enable", "*"}, {"sh", "-c", "ulimit -s 128; ./app"});
    EXPECT_EQ(Query("SELECT name, count(*) FROM zone GROUP BY name"),
              "Inner 100001; Outer 100002; Step 100001; main 1");
    EXPECT_EQ(Query("SELECT depth FROM zone ORDER BY id DESC LIMIT 1"), "1");
    EXPECT_EQ(Losses(), "");
  }
}

}  // namespace
}  // namespace hookline::testing
