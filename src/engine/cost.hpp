// The cost model by which "auto" chooses between the CPU and a GPU.
#pragma once

#include "backend/backend.hpp"

namespace markov {

/// The size of a call.
struct Workload {
    Index states = 0;
    /// The vector-matrix products of one pass.
    Index products = 0;
    /// The most of them that depend on one another, where time chunks cannot cut them apart.
    Index serial_products = 0;
    /// The bytes that would cross to a device and back.
    Index bytes = 0;
    /// The passes over the same input, as in a fit.
    Index passes = 1;
    /// Further passes over so little that each costs a GPU its launches, and the cores far less.
    Index small_passes = 0;
    /// What each pass does. A chain's step counts as scoring.
    Task task = Task::score;
    /// Those of a sparse chain, or 0.
    Index sparse_entries = 0;
    /// Those of a particle filter, or 0. Then `states` is their dimensions, and `products` the
    /// steps.
    Index particles = 0;
    /// Those of a network, or 0. Then `products` is the rows that it runs on, and `serial_products`
    /// the operations that a device must launch or, if there are `states` too, the recursion's.
    Index weights = 0;
};

/// One pass of `model` over `data`. Data that is kept in a handle counts as being on the device.
Workload workload_of(Task task, const Hmm &model, const Data &data, bool data_is_kept);

/// Steps with a chain's matrix. The defaults are those of a typical iteration.
Workload repeated_products(const Transitions &matrix, Index steps = 64, Index vectors = 1);

enum class GpuState {
    open,
    /// It must repay its start.
    closed,
    /// It must repay the building of its programs too.
    unbuilt,
};

/// Whether a GPU should finish sooner than `threads` cores.
bool favours_gpu(const Workload &workload, int threads, GpuState state);

} // namespace markov
