#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/clock.h"
#include "analysis/frame_source.h"
#include "analysis/gpu_frames.h"
#include "check/measurement.h"
#include "hookline/db/check.h"

namespace hookline::db {

// One run of the program, as a capture has it or as a baseline file remembers it.
class Run {
 public:
  explicit Run(std::string name) : name_(std::move(name)) {}
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  virtual ~Run() = default;

  virtual Measurement MeasurementFor(const CheckRule& rule) = 0;
  virtual std::optional<TailProfile> TailFor(const CheckRule& rule) = 0;
  virtual GpuBounds BoundsFor(const CheckRule& /*rule*/) { return {}; }
  // The mean wait for a core that counts in the frames from the percentile up.
  virtual double RunnableDurFor(const CheckRule& /*rule*/) { return 0; }
  virtual FrameSource SourceFor(const CheckRule& rule) = 0;
  // The same for a trace, its copies and its database, and in a baseline that was saved from them.
  [[nodiscard]] virtual std::string Identity() const = 0;
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  std::string name_;
};

class CapturedRun : public Run {
 public:
  CapturedRun(const std::filesystem::path& path, const ImportOptions& options)
      : Run(path), database_(Database::Open(path, options)) {}

  Measurement MeasurementFor(const CheckRule& rule) override {
    return Measure(connection(), rule.subject, SeriesOf(rule.subject), rule.percentile);
  }

  std::optional<TailProfile> TailFor(const CheckRule& rule) override {
    return ProfileTail(connection(), SeriesOf(rule.subject), rule.percentile, kZonesToRead);
  }

  GpuBounds BoundsFor(const CheckRule& rule) override {
    if (GpuQueues(connection()).empty()) return {};
    return BoundsOf(connection(), SeriesOf(rule.subject).Between(rule.percentile, 100));
  }

  double RunnableDurFor(const CheckRule& rule) override {
    if (!Counts(rule.subject.clock, Activity::kRunnable)) return 0;
    return MeanDurOf(connection(), Activity::kRunnable,
                     SeriesOf(rule.subject).Between(rule.percentile, 100));
  }

  FrameSource SourceFor(const CheckRule& rule) override {
    return FrameSourceOf(connection(), rule.subject);
  }

  [[nodiscard]] std::string Identity() const override;

  // Valid until the next call.
  const Series& SeriesOf(const Subject& subject) {
    if (subject_ != subject) series_ = ReadSeries(connection(), subject);
    subject_ = subject;
    return series_;
  }

  [[nodiscard]] const Connection& connection() const { return database_.connection(); }

  // Enough to name a cause, in a few milliseconds.
  static constexpr int64_t kZonesToRead = 700'000;

 private:
  Database database_;
  ReadLock lock_{database_.connection()};
  std::optional<Subject> subject_;
  Series series_;
};

using Runs = std::vector<std::unique_ptr<Run>>;

// Throws `Error` if two are the same run, which would make their side look less noisy than it is.
void RefuseRepeats(const Runs& runs);

// Why the rule would time different things in `model` and one of `runs`; empty if it would not.
std::string WhyUnlike(Run& model, const Runs& runs, const CheckRule& rule);

// Nothing unless the file is one that `SaveBaseline` wrote.
std::optional<Runs> ReadBaselineFile(const std::filesystem::path& path);

}  // namespace hookline::db
