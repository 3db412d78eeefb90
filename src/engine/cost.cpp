#include "engine/cost.hpp"

#include "backend/backend.hpp"

#include <algorithm>

namespace markov {
namespace {

/// About what a time chunk takes, with its warm-up.
constexpr Index chunk_steps = 1024;

/// Seconds: rough figures for one AVX2 core, and for a data-centre GPU.
struct Speeds {
    double per_multiply_add;
    double per_state;
    double per_pass;
};
constexpr Speeds core{6e-11, 1.5e-9, 0};
constexpr Speeds gpu{3e-13, 1e-11, 2e-4};
constexpr double gpu_start = 1.2;
constexpr double gpu_per_byte = 2e-10;

double pass_seconds(const Speeds &speeds, Index states, Index products) {
    const auto n = static_cast<double>(states);
    return speeds.per_pass +
           static_cast<double>(products) * n * (n * speeds.per_multiply_add + speeds.per_state);
}

} // namespace

Workload workload_of(const Hmm &model, const Data &data, Index passes) {
    const bool is_cut = data.longest() > chunk_steps && model.transitions->is_regular();
    return {model.states(), data.rows(), is_cut ? chunk_steps : data.longest(),
            data.values().size() * data.values().element_bytes(), passes};
}

bool favours_gpu(const Workload &workload, int threads, bool gpu_is_open) {
    const Index states = workload.states;
    const double on_cpu = std::max(pass_seconds(core, states, workload.products) / threads,
                                   pass_seconds(core, states, workload.serial_products));
    const double step_latency = states > most_medium_states ? 1.2e-5 : 5e-7;
    const double on_gpu = pass_seconds(gpu, states, workload.products) +
                          static_cast<double>(workload.serial_products) * step_latency;
    const double once =
        static_cast<double>(workload.bytes) * gpu_per_byte + (gpu_is_open ? 0 : gpu_start);
    return static_cast<double>(workload.passes) * (on_cpu - on_gpu) > once;
}

} // namespace markov
