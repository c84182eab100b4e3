#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "bench/harness/isolation.h"
#include "bench/report/json.h"
#include "bench/report/tables.h"
#include "bench/subjects/subjects.h"

namespace ocelli::bench {
namespace {

// A run's records so far. The file is rewritten after each subject, so an interrupted run keeps them.
class Run {
 public:
  Run(const Options& options, std::string command) : options_(options), command_(std::move(command)) {}

  // False if one of Ocelli's own rows failed, or nothing could be measured.
  bool measure_all() {
    if (const auto failure = isolated("machine", describe_machine))
      throw Error(failure->code, failure->reason);
    bool good = true;
    for (const Subject& subject : subjects()) good = measure(subject) && good;
    fmt::print("{}\n{}\nWrote {}\n", camera_tables(records_), target_table(judge_targets(records_)),
               options_.json.string());
    const bool any = std::ranges::any_of(
        records_, [](const Record& record) { return record.key.part != "machine" && record.measured(); });
    if (!any)
      fmt::print(stderr, "ocelli_bench: none of the chosen parts, rows and sizes could be measured\n");
    return good && any;
  }

 private:
  bool measure(const Subject& subject) {
    const auto chosen = [&](const auto& row) { return wanted(options_, row.first, row.second); };
    if (std::ranges::none_of(subject.rows, chosen)) return true;
    const std::size_t before = records_.size();
    if (const auto failure = isolated(subject.name, subject.measure)) {
      keep({{"machine", subject.name}, {}, failure->reason, failure->code});
      save();
    }
    return subject.peer || std::ranges::none_of(std::span(records_).subspan(before), &Record::failed);
  }

  std::optional<Failure> isolated(const std::string& name, void (*work)(Session&)) {
    const Instant start = Instant::clock::now();
    auto failure = run_isolated(options_, work, [this](const Record& record) { keep(record); });
    fmt::print(stderr, "-- {} took {:.1f} s\n", name, Seconds(Instant::clock::now() - start).count());
    if (!records_.empty()) save();
    return failure;
  }

  void keep(const Record& record) {
    fmt::print(stderr, "{}\n", progress_line(record));
    records_.push_back(record);
  }

  void save() const { write_json(options_.json, command_, records_, judge_targets(records_)); }

  const Options& options_;
  std::string command_;
  Records records_;
};

}  // namespace
}  // namespace ocelli::bench

int main(int argc, char** argv) {
  using namespace ocelli::bench;
  try {
    const auto parsed = parse_options(argc, argv);
    if (const int* exit_code = std::get_if<int>(&parsed)) return *exit_code;
    Run run(std::get<Options>(parsed), fmt::format("ocelli_bench {}", fmt::join(argv + 1, argv + argc, " ")));
    return run.measure_all() ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "ocelli_bench: %s\n", error.what());
    return 1;
  }
}
