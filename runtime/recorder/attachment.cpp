#include "hookline/recorder/attachment.h"

#include <atomic>
#include <future>
#include <mutex>
#include <thread>
#include <utility>

#include "run.h"

namespace hookline::recorder {

// Only its thread touches the recorder. Others leave tasks, which it does between two rounds.
class Attachment::Loop {
 public:
  Loop(Options options, pid_t pid)
      : options_(std::move(options)), recorder_(std::in_place, options_) {
    recorder_->Attach(pid);
    descendants_.emplace(pid, recorder_->lobby_id());
    name = ThreadName(pid, pid).value_or("");
    thread_ = std::thread([this] { Run(); });
  }
  ~Loop() { Stop(); }

  // False if the recording has ended. The fields below are then final.
  bool Do(const std::function<void(Recorder&)>& action) {
    std::packaged_task<void(Recorder&)> task(action);
    std::future<void> done = task.get_future();
    {
      const std::scoped_lock lock(mutex_);
      if (has_ended_) return false;
      tasks_.push_back(std::move(task));
    }
    try {
      done.get();
    } catch (const std::future_error&) {
      return false;  // The end came first.
    }
    return true;
  }

  void Stop() {
    must_stop_ = true;
    std::call_once(joined_, [this] { thread_.join(); });
  }

  std::string name;
  Snapshot last_snapshot;
  std::vector<ListedFunction> last_functions;
  Totals totals;
  std::exception_ptr failure;

 private:
  std::vector<std::packaged_task<void(Recorder&)>> TakeTasks() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(tasks_, {});
  }

  void Run() {
    const auto between_rounds = [this] {
      for (auto& task : TakeTasks()) task(*recorder_);
      return must_stop_.load();
    };
    try {
      const auto has_ended = [this] { return descendants_->RootHasEnded(); };
      totals = RecordUntil(*recorder_, *descendants_, options_, between_rounds, has_ended).totals;
      last_snapshot = recorder_->TakeSnapshot();
      last_snapshot.is_last = true;
      last_functions = recorder_->ListAll();
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    descendants_.reset();
    recorder_.reset();
    const std::scoped_lock lock(mutex_);
    has_ended_ = true;
    tasks_.clear();
  }

  Options options_;
  std::optional<Recorder> recorder_;
  std::optional<Descendants> descendants_;
  std::mutex mutex_;
  std::vector<std::packaged_task<void(Recorder&)>> tasks_;
  bool has_ended_ = false;
  std::atomic<bool> must_stop_ = false;
  std::once_flag joined_;
  std::thread thread_;
};

Attachment::Attachment(Options options, pid_t pid)
    : loop_(std::make_unique<Loop>(std::move(options), pid)) {
  loop_->Do([](Recorder&) {});  // The first round sets the flags.
}

Attachment::~Attachment() = default;

Snapshot Attachment::TakeSnapshot() {
  Snapshot snapshot;
  if (loop_->Do([&](Recorder& recorder) { snapshot = recorder.TakeSnapshot(); })) return snapshot;
  if (loop_->failure) std::rethrow_exception(loop_->failure);
  return loop_->last_snapshot;
}

std::vector<ListedFunction> Attachment::ListFunctions() {
  std::vector<ListedFunction> functions;
  if (loop_->Do([&](Recorder& recorder) { functions = recorder.ListAll(); })) return functions;
  return loop_->last_functions;
}

size_t Attachment::Switch(bool enable, const NamedFunctions& functions) {
  // Outside the recorder's thread, which the program may be waiting for.
  const ExactRule rule = {.enable = enable,
                          .names = {functions.names.begin(), functions.names.end()},
                          .groups = {functions.groups.begin(), functions.groups.end()}};
  size_t count = 0;
  if (!loop_->Do([&](Recorder& recorder) { count = recorder.Switch(rule); })) {
    Fail("the recording has ended, so no function can be switched");
  }
  return count;
}

Totals Attachment::Detach() {
  loop_->Stop();
  if (loop_->failure) std::rethrow_exception(loop_->failure);
  return loop_->totals;
}

const std::string& Attachment::program_name() const { return loop_->name; }

}  // namespace hookline::recorder
