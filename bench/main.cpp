// Benchmarks are named workload/job/device/precision. Select some with --benchmark_filter: only
// their data is generated.
#include "jobs.h"

#include <benchmark/benchmark.h>

#include <exception>
#include <optional>

namespace bench {
namespace {

struct Job {
    std::string name;
    void (Jobs::*run)();
};

struct Entry {
    std::string name;
    Recipe recipe;
    std::vector<Job> jobs;
};

std::vector<Entry> entries_for(const std::string &device) {
    const Job score{"score", &Jobs::score};
    const Job em{"em", &Jobs::em};
    const Job viterbi{"viterbi", &Jobs::viterbi};
    const bool cpu = device == "cpu";
    std::vector<Entry> entries{
        {"long", {Kind::gaussian, 4, 1, 1'000'000, 1}, {score, em, viterbi}},
        {"fleet", {Kind::gaussian, 32, cpu ? 256 : 4096, 1000, 4}, {score, em, viterbi}},
        {"single", {Kind::given, 1024, 1, 1000, 0}, {score, viterbi}},
        {"wide", {Kind::given, 1024, cpu ? 16 : 256, cpu ? 200 : 500, 0}, {score, viterbi}},
        {"sticky", {Kind::sticky, 2, 1, 1'000'000, 1}, {score, em, viterbi}},
        {"banded", {Kind::banded, 32, 1, 200'000, 1}, {score, em, viterbi}},
        {"sparse", {Kind::sparse, 20'000, 1, 2000, 1}, {score, em, viterbi}},
        {"tiny", {Kind::gaussian, 3, 1, 100, 1}, {score}},
    };
    if (cpu) {
        entries.front().jobs.push_back({"push", &Jobs::push});
    } else {
        entries.push_back({"pitch", {Kind::given, 1440, 512, 500, 0}, {viterbi}});
        entries.push_back({"chain",
                           {Kind::chain, 16'384, 1, 100, 0},
                           {{"step", &Jobs::step}, {"step_from_host", &Jobs::step_from_host}}});
    }
    return entries;
}

/// Holds one workload at a time, since the largest take gigabytes.
class Runner {
public:
    void run(benchmark::State &state, const Entry &entry, const Job &job, const std::string &device,
             markov_precision precision) {
        try {
            const std::string key = entry.name + device + std::to_string(precision);
            if (!jobs_ || key != key_) {
                jobs_.emplace(entry.recipe, device, precision);
                key_ = key;
                warm_job_.clear();
            }
            Jobs &jobs = *jobs_;
            if (warm_job_ != job.name) {
                (jobs.*job.run)();
                warm_job_ = job.name;
            }
            while (state.KeepRunning()) {
                (jobs.*job.run)();
            }
            state.SetLabel(jobs.label());
        } catch (const std::exception &error) {
            state.SkipWithError(error.what());
        }
    }

private:
    std::optional<Jobs> jobs_;
    std::string key_;
    std::string warm_job_;
};

// The analyser cannot see that Google Benchmark takes over what it registers.
// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks)
void add(Runner &runner, const Entry &entry, const std::string &device,
         markov_precision precision) {
    const std::string suffix =
        "/" + device + (precision == MARKOV_PRECISION_FLOAT32 ? "/float32" : "/float64");
    for (const Job &job : entry.jobs) {
        const std::string name = entry.name + "/" + job.name + suffix;
        const auto body = [&runner, entry, job, device, precision](benchmark::State &state) {
            runner.run(state, entry, job, device, precision);
        };
        benchmark::RegisterBenchmark(name.c_str(), body)
            ->UseRealTime()
            ->Unit(benchmark::kMillisecond);
    }
}

} // namespace
} // namespace bench

int main(int argc, char **argv) {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) {
        return 2;
    }
    bench::Runner runner;
    for (const std::string device : {"cpu", "opencl"}) {
        for (const bench::Entry &entry : bench::entries_for(device)) {
            bench::add(runner, entry, device, MARKOV_PRECISION_FLOAT64);
            bench::add(runner, entry, device, MARKOV_PRECISION_FLOAT32);
        }
    }
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
    return 0;
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)
