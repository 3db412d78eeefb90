// What the algorithms ask of a back end.
#pragma once

#include "backend/resident.hpp"
#include "backend/swarm.hpp"
#include "backend/walker.hpp"
#include "base/thread_pool.hpp"
#include "model/hmm.hpp"
#include "model/jumps.hpp"

namespace markov {

enum class Precision { float64, float32 };

template <class Real>
inline constexpr Precision precision_of =
    std::is_same_v<Real, float> ? Precision::float32 : Precision::float64;

enum class KernelShape { narrow, medium, wide };
inline constexpr std::array<std::string_view, 3> shape_names{"narrow", "medium", "wide"};

inline constexpr Index most_narrow_states = 16;
inline constexpr Index most_medium_states = 128;

/// The choices that an engine's settings force. Zero or empty leaves one to the back end.
struct Tuning {
    std::string instruction_set;
    std::optional<KernelShape> shape;
    Index chunk_length = 0;
    Index warm_up = 0;
    Index device_memory = 0;
    Index band_states = 0;
};

/// The shape that runs this many states. Refuses a forced one that cannot.
KernelShape choose_shape(Index states, const Tuning &tuning);
/// The same for a matrix. Only the wide shape runs a sparse one.
KernelShape choose_shape(const Transitions &transitions, const Tuning &tuning);

struct DeviceInfo {
    std::string name;
    /// "cpu", "gpu" or "accelerator".
    std::string_view kind;
    Index compute_units = 0;
    Index memory_bytes = 0;
    bool has_float64 = true;
};

class Backend;
class Calculator;

/// Where and how one call runs.
struct Context {
    Backend &backend;
    Precision precision;
    Tuning tuning;
    ThreadPool &pool;
    Progress &progress;
    /// Whether the back end stands in for a device that "auto" chose, and that failed.
    bool device_failed = false;
};

/// What ran, as markov_report tells it.
struct Trace {
    std::optional<KernelShape> shape;
    Precision precision = Precision::float64;
    Index chunks = 0;
    Index reruns = 0;
    Index wide_range_lanes = 0;
    Index warm_up = 0;
    Index impossible_sequences = 0;
};

/// What an E-step gathers: one flat vector, so that partial results merge by addition.
class Statistics {
public:
    Statistics() = default;
    explicit Statistics(const Hmm &model)
        : states_(model.states()), entries_(model.transitions->entries()),
          varying_(model.variation ? entries_ * model.variation->statistics_per_pair() : 0),
          values_(entries_ + states_ * (1 + model.emission->statistics_per_state()) + varying_) {}

    std::span<double> all() { return values_; }
    /// The expected sequences that begin in each state.
    std::span<double> initial() { return all().first(states_); }
    /// The expected transitions, for each entry of the matrix: from x to, if it is dense.
    std::span<double> transitions() { return all().subspan(states_, entries_); }
    /// The family's, state after state.
    std::span<double> emission() {
        return all().first(values_.size() - varying_).subspan(states_ + entries_);
    }
    /// As Variation describes them.
    std::span<double> variation() { return all().last(varying_); }

    void add(const Statistics &other);

private:
    Index states_ = 0;
    Index entries_ = 0;
    Index varying_ = 0;
    std::vector<double> values_;
};

enum class Task {
    score,
    filter,
    smooth,
    /// The Viterbi path.
    decode,
    /// The E-step.
    expect,
};

struct Job {
    Task task;
    const Resident<Hmm> &model;
    /// Already checked against the model's emission.
    const Resident<Data> &data;
    /// Rows x states of probabilities, or rows x 1 of states. The rows of an impossible sequence
    /// are left undefined.
    ArrayView output = {};
    /// For the E-step.
    Pivots pivots = {};
    /// The warm-up that a similar job ended with, such as the last round of a fit; or 0.
    Index warm_up_hint = 0;
};

struct Outcome {
    /// For each sequence: its log-likelihood or, when decoding, its path's log-probability.
    std::vector<double> scores;
    /// For each sequence: the step at which it became impossible, or -1.
    std::vector<Index> impossible_steps;
    /// From the E-step. Undefined if any sequence is impossible.
    Statistics statistics;
    Trace trace;
};

/// An outcome with room for the results of `job`: zero scores and statistics, nothing impossible.
Outcome empty_outcome(const Job &job);

/// Any thread may call a back end at any time. Its results depend on the input and the tuning
/// alone, never on the threads.
class Backend {
public:
    virtual ~Backend() = default;

    virtual std::string_view name() const = 0;
    virtual std::string device_name() const = 0;
    virtual std::string_view instruction_set(const Tuning &) const { return ""; }
    /// Whether small jobs from several threads run side by side, and not in turn.
    virtual bool overlaps_jobs() const { return true; }

    /// Runs a hidden Markov model over a batch. It falls back to float64 where it must.
    virtual Outcome infer(const Context &context, const Job &job) = 0;

    /// Multiplies each row of `vectors` by the matrix, `steps` times over, in the context's
    /// precision and without renormalising. `copies` belongs to the matrix.
    Trace multiply(const Context &context, const Transitions &matrix, const Copies &copies,
                   std::span<double> vectors, Index steps, const Jumps &jumps = {});

    /// For a sparse matrix. `copies` belongs to it, and the jumps are its own or none.
    virtual std::unique_ptr<Walker> walker(const Context &context, const Transitions &links,
                                           const Jumps &jumps, const Copies &copies) = 0;

    /// `dynamics` must outlive it.
    virtual std::unique_ptr<Swarm> swarm(const Context &context, const Dynamics &dynamics,
                                         const SwarmShare &share) = 0;

    virtual std::unique_ptr<Calculator> calculator(const Context &context) = 0;

private:
    virtual Trace multiply_dense(const Context &context, const Transitions &matrix,
                                 const Copies &copies, std::span<double> vectors, Index steps) = 0;
};

/// A step can add a bias of a few times 1e-7, and float32 promises 1e-4.
inline constexpr Index longest_float32_memory = 200;

/// Rounding errors build up over the steps that a recursion remembers, which are the fewer of its
/// length and the chain's relaxation time. Whether float32 keeps its bounds over so many.
bool memory_suits_float32(const Transitions &transitions, Index steps);

} // namespace markov
