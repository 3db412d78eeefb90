#include "engine/cost.hpp"

#include "model/families/network.hpp"

#include <algorithm>

namespace markov {
namespace {

/// About what a time chunk takes, with its warm-up.
constexpr Index chunk_steps = 1024;

/// The lanes that it takes to keep a core busy.
constexpr double lanes_per_core = 16;

// Seconds, fitted to the grid of `bench/check auto` on Xeon cores with AVX-512 and an H100, in
// float64.
constexpr double gpu_start = 0.35;
constexpr double gpu_first_build = 1.7;
constexpr double gpu_per_small_pass = 3e-4;
constexpr double gpu_per_transfer = 5.5e-5;
constexpr double gpu_per_byte = 4.2e-11;

/// How many times as long as scoring a task takes.
double effort(Task task, double decoding, double smoothing) {
    return task == Task::decode                           ? decoding
           : task == Task::smooth || task == Task::expect ? smoothing
                                                          : 1;
}

double cpu_seconds(const Workload &workload, int threads) {
    const auto n = static_cast<double>(workload.states);
    const auto products = static_cast<double>(workload.products);
    const double lanes =
        products / static_cast<double>(std::max<Index>(workload.serial_products, 1));
    const double busy_cores = std::clamp<double>(lanes / lanes_per_core, 1, threads);
    // A large matrix leaves a core's own cache.
    const double per_move = workload.states > most_medium_states ? 7e-11 : 3.2e-11;
    const double per_product = (per_move * n + 1.5e-9) * n + 3.7e-9;
    return 2.7e-5 * effort(workload.task, 1, 2) + (lanes > lanes_per_core ? 2.1e-5 : 0) +
           products * per_product * effort(workload.task, 1.4, 5.5) / busy_cores;
}

/// What a GPU saves on a sparse chain's steps. Cores share the memory, so they gain less than their
/// number.
double sparse_gain(const Workload &workload, int threads) {
    const double entries = static_cast<double>(workload.products) *
                           static_cast<double>(workload.sparse_entries + workload.states);
    const double on_gpu =
        2e-4 + std::max(entries * 1e-11, static_cast<double>(workload.serial_products) * 1.5e-5);
    return entries * 1.2e-9 / std::pow(threads, 0.75) - on_gpu;
}

/// What a GPU saves on a particle filter, whose every step waits for it twice.
double particle_gain(const Workload &workload, int threads) {
    const double values = static_cast<double>(workload.particles * workload.states);
    const double busy_cores = std::clamp<double>(values / 16384, 1, threads);
    return static_cast<double>(workload.products) * (values * (8e-9 / busy_cores - 4e-11) - 5e-5);
}

/// What a GPU saves on a network.
double network_gain(const Workload &workload, int threads) {
    const double terms =
        static_cast<double>(workload.products) * static_cast<double>(workload.weights);
    return terms * (4e-11 / std::pow(threads, 0.75) - 2e-13) -
           static_cast<double>(workload.serial_products) * 6e-6;
}

double gpu_seconds(const Workload &workload) {
    const auto n = static_cast<double>(workload.states);
    const bool is_wide = workload.states > most_medium_states;
    const double per_product = (is_wide ? 1.2e-13 : 4.6e-13) * n * n + 2.8e-10;
    // A wide step takes a launch, or the time to read the matrix.
    const double per_step = is_wide
                                ? std::max(7e-6, 2.7e-12 * n * n) * effort(workload.task, 1.2, 4)
                                : (3.4e-9 * n + 6.9e-8) * effort(workload.task, 2.9, 6.2);
    return 1.1e-4 * effort(workload.task, 1, 2) +
           std::max(static_cast<double>(workload.products) * per_product *
                        effort(workload.task, 2.5, 6.2),
                    static_cast<double>(workload.serial_products) * per_step);
}

/// What a GPU saves on a model whose emission is a network, which has both `weights` and `states`.
/// Its `serial_products` are then the recursion's, so the network's launches are estimated here.
double hybrid_gain(const Workload &workload, int threads) {
    constexpr Index rows_per_launch = 256;
    const Workload network{.products = workload.products,
                           .serial_products = 8 + workload.products / rows_per_launch,
                           .weights = workload.weights};
    return network_gain(network, threads) + cpu_seconds(workload, threads) - gpu_seconds(workload);
}

} // namespace

Workload workload_of(Task task, const Hmm &model, const Data &data, bool data_is_kept) {
    const bool is_cut = data.longest() > chunk_steps && model.transitions->is_regular();
    const Index sent = data_is_kept ? 0 : data.values().size() * data.values().element_bytes();
    const bool has_table = task == Task::filter || task == Task::smooth;
    const NetworkEmission *network = as_network(*model.emission);
    // A network's outputs come back, and go out again as log-densities.
    const Index tables = (has_table ? 1 : 0) + (network != nullptr ? 2 : 0);
    return {.states = model.states(),
            .products = data.rows(),
            .serial_products = is_cut ? chunk_steps : data.longest(),
            .bytes = sent + tables * data.rows() * model.states() * Index{sizeof(double)},
            .task = task,
            .weights = network != nullptr ? network->network().trainable() : 0};
}

Workload repeated_products(const Transitions &matrix, Index steps, Index vectors) {
    const Index states = matrix.states();
    return {.states = states,
            .products = steps * vectors,
            .serial_products = steps,
            .bytes = (matrix.entries() + 2 * vectors * states) * Index{sizeof(double)},
            .sparse_entries = matrix.is_sparse() ? matrix.entries() : 0};
}

bool favours_gpu(const Workload &workload, int threads, GpuState state) {
    const double transfers =
        workload.bytes > 0 ? gpu_per_transfer + static_cast<double>(workload.bytes) * gpu_per_byte
                           : 0;
    const double gain =
        workload.particles > 0                        ? particle_gain(workload, threads)
        : workload.weights > 0 && workload.states > 0 ? hybrid_gain(workload, threads)
        : workload.weights > 0                        ? network_gain(workload, threads)
        : workload.sparse_entries > 0                 ? sparse_gain(workload, threads)
                                      : cpu_seconds(workload, threads) - gpu_seconds(workload);
    const double start = (state != GpuState::open ? gpu_start : 0) +
                         (state == GpuState::unbuilt ? gpu_first_build : 0);
    return static_cast<double>(workload.passes) * gain >
           transfers + start + static_cast<double>(workload.small_passes) * gpu_per_small_pass;
}

} // namespace markov
