// `hookline doctor` without a binary.

#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "program_test.h"

namespace hookline::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::StartsWith;

class DoctorMachine : public ProgramTest {
 protected:
  // Only this test's Clang and a linker are on the PATH that the doctor sees.
  DoctorMachine() {
    fs::create_directory(dir_ / "bin");
    Check({"sh", "-c", "ln -s $(command -v " + Compiler() + ") $(command -v ld) bin"});
  }

  // `wrapper` starts the doctor. Returns its exit status.
  int Examine(const Words& wrapper = {}, const std::string& hookline = Hookline({}).front()) {
    const Outcome outcome =
        Run(wrapper + Words{"env", "PATH=" + dir_ / "bin", hookline, "doctor", "--format", "json"});
    findings_ = nlohmann::json::parse(outcome.out);
    return outcome.status;
  }

  [[nodiscard]] std::string Finding(const std::string& check) const {
    for (const nlohmann::json& row : findings_) {
      if (row.at("check") != check) continue;
      return fmt::format("{}: {} -> {}", row.value("status", ""), row.value("detail", ""),
                         row.value("remedy", ""));
    }
    return "absent";
  }

  // Namespaces of its own hold no privilege over the machine, and have their own limits.
  static Words Isolated(const std::string& set_up) {
    return {"unshare", "--map-root-user", "--ipc", "sh", "-c", set_up + " && exec \"$@\"", "sh"};
  }

  nlohmann::json findings_;
};
HOOKLINE_TEST_WITH_EACH_CLANG(DoctorMachine);

TEST_P(DoctorMachine, AWorkingMachinePasses) {
  EXPECT_EQ(Examine(), 0);
  EXPECT_THAT(Finding("plugins"),
              AllOf(StartsWith("ok: for Clang"), HasSubstr(std::to_string(GetParam()))));
  EXPECT_THAT(Finding(Compiler()), StartsWith("ok: "));
  EXPECT_THAT(Finding("clock"), HasSubstr("a zone costs about"));
  EXPECT_THAT(Finding("shared memory"), HasSubstr("room to record"));
  EXPECT_THAT(Finding("perf"), HasSubstr("samples"));
  EXPECT_THAT(Finding("BPF"), ::testing::ContainsRegex("scheduler|wake-ups"));
  EXPECT_THAT(Finding("probes"), HasSubstr("functions without hooks can"));
}

TEST_P(DoctorMachine, AMissingCompilerIsNamed) {
  fs::remove(dir_ / ("bin/" + Compiler()));
  EXPECT_EQ(Examine(), 1);
  EXPECT_THAT(Finding("plugins"), AllOf(StartsWith("broken"), HasSubstr("-> install clang-")));
}

TEST_P(DoctorMachine, AMissingOrDamagedPluginIsFoundByTrying) {
  const std::string build = HOOKLINE_BUILD_DIR;
  Check({"mkdir", "-p", "copy/lib"});
  Check({"cp", "-r", build + "/bin", "copy"});
  Check({"cp", "-r", build + "/lib/hookline", "copy/lib"});
  const std::string plugin = fmt::format("copy/lib/hookline/plugin-{}.so", GetParam());

  dir_.Write(plugin, "damaged");
  EXPECT_EQ(Examine({}, "copy/bin/hookline"), 1);
  EXPECT_THAT(Finding(Compiler()), HasSubstr("the plugin does not fit this build of Clang"));

  fs::remove(dir_ / plugin);
  EXPECT_EQ(Examine({}, "copy/bin/hookline"), 1);
  EXPECT_THAT(Finding(Compiler()), HasSubstr(fmt::format("install llvm-{}-dev", GetParam())));
}

TEST_P(DoctorMachine, EachLimitOnSharedMemoryIsNamed) {
  if (Run(Isolated("echo 9 >/proc/sys/kernel/shmmni") + Words{"true"}).status != 0) {
    GTEST_SKIP() << "this user cannot make an IPC namespace with its own limits";
  }
  EXPECT_EQ(Examine(Isolated("echo 1000000 >/proc/sys/kernel/shmmax")), 1);
  EXPECT_THAT(Finding("shared memory"), AllOf(StartsWith("broken"), HasSubstr("kernel.shmmax=")));
  EXPECT_EQ(Examine(Isolated("echo 1000 >/proc/sys/kernel/shmall")), 1);
  EXPECT_THAT(Finding("shared memory"), HasSubstr("raise kernel.shmall from 1000"));
  EXPECT_EQ(Examine(Isolated("echo 9 >/proc/sys/kernel/shmmni")), 0);
  EXPECT_THAT(Finding("shared memory"),
              StartsWith("limited: System V, with room to record 4 processes at once -> raise "
                         "kernel.shmmni from 9"));
  EXPECT_THAT(Finding("BPF"), StartsWith("limited: refused"));
  EXPECT_THAT(Finding("probes"), AllOf(StartsWith("limited: "), HasSubstr("-> probes ")));
}

}  // namespace
}  // namespace hookline::testing
