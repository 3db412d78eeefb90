#include "backend/backend.hpp"

#include <algorithm>

namespace markov {

KernelShape choose_shape(Index states, const Tuning &tuning) {
    const KernelShape least = states <= most_narrow_states   ? KernelShape::narrow
                              : states <= most_medium_states ? KernelShape::medium
                                                             : KernelShape::wide;
    if (tuning.shape && *tuning.shape < least)
        fail(MARKOV_ERROR_UNSUPPORTED, "the forced shape, ",
             shape_names[static_cast<int>(*tuning.shape)], ", cannot hold ", states, " states");
    return tuning.shape.value_or(least);
}

KernelShape choose_shape(const Transitions &transitions, const Tuning &tuning) {
    if (tuning.shape && *tuning.shape != KernelShape::wide)
        transitions.require_dense(
            text("the forced shape, ", shape_names[static_cast<int>(*tuning.shape)], ","));
    return transitions.is_sparse() ? KernelShape::wide : choose_shape(transitions.states(), tuning);
}

void Statistics::add(const Statistics &other) {
    std::ranges::transform(values_, other.values_, values_.begin(), std::plus());
}

Outcome empty_outcome(const Job &job) {
    const Index sequences = job.data.value.sequences();
    return {std::vector<double>(sequences),
            std::vector<Index>(sequences, -1),
            job.task == Task::expect ? Statistics(job.model.value) : Statistics(),
            {}};
}

Trace Backend::multiply(const Context &context, const Transitions &matrix, const Copies &copies,
                        std::span<double> vectors, Index steps, const Jumps &jumps) {
    if (!matrix.is_sparse())
        return multiply_dense(context, matrix, copies, vectors, steps);
    // Batches bound the back end's memory, and the height of a launch.
    constexpr Index most_values = Index{1} << 24;
    constexpr Index most_vectors = 16384;
    const Index states = matrix.states();
    const Index batch = std::clamp<Index>(most_values / states, 1, most_vectors) * states;
    const auto mover = walker(context, matrix, jumps, copies);
    for (Index first = 0; first < std::ssize(vectors); first += batch) {
        const auto part = vectors.subspan(first, std::min(batch, std::ssize(vectors) - first));
        mover->load(part);
        mover->advance(steps);
        mover->store(part);
    }
    return mover->trace();
}

bool memory_suits_float32(const Transitions &transitions, Index steps) {
    return steps <= longest_float32_memory ||
           transitions.relaxation_time() <= longest_float32_memory;
}

} // namespace markov
