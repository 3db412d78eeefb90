// The one operation that a fast back end supplies for hidden Markov models.
#pragma once

#include "backend/backend.hpp"
#include "backend/lanes/semiring.hpp"
#include "base/memory.hpp"

namespace markov {

/// Where a lane gets the predicted vector of its first row, which is `begin - lead`.
enum class Start : std::int8_t {
    initial,
    /// guessed_vector(), which the lead is there to forget.
    guessed,
    /// From its record's entry. There is no lead.
    given,
};

/// Where a lane's retrace gets the ratios of the row after its last, which is in its trail if it
/// has one.
enum class Finish : std::int8_t {
    /// The sequence ends there, and they are one.
    last,
    /// guessed_vector(), which the trail is there to forget.
    guessed,
    /// From its record's tail. There is no trail.
    given,
};

/// A distribution that is uneven on purpose. A flat guess is close to the truth in any symmetric
/// model, and boundaries would then agree without the filter having forgotten anything.
std::vector<double> guessed_vector(Index states);

/// A stretch of one sequence. Only its own rows, from `begin` for `length`, give results.
///
/// A retracing task runs forward over the lead, the lane and the trail, and then back over what
/// that stored, without the densities: gamma = alpha (x) (A (x) ratio), where ratio is the next
/// step's gamma / predicted. Decoding follows the best predecessors
/// instead.
struct Lane {
    Index begin = 0;
    std::int32_t length = 0;
    std::int32_t lead = 0;
    std::int32_t trail = 0;
    /// Its place in the Boundaries, or -1 if it is a whole sequence.
    std::int32_t record = -1;
    /// The even chunks that the back end cuts it into, in a sweep with a `piece_warm_up`.
    std::int32_t pieces = 1;
    Start start = Start::initial;
    bool opens_sequence = true;
    Finish finish = Finish::last;

    /// In a retracing sweep, whether its sequence goes on after it.
    bool has_future() const { return finish == Finish::given || trail > 0; }
};

struct LaneResult {
    /// The total of log c and the largest log-density, over its own rows.
    double score = 0;
    /// The first of its own rows that failed, counted from `begin`; or -1. The rest of a failed
    /// lane's results are undefined, and it adds nothing to the statistics.
    std::int32_t failed_step = -1;
};

/// The vectors at which lanes meet. A sweep writes all that it was not given.
class Boundaries {
public:
    /// Entry and exit are predicted vectors, in the lane's semiring. Head and tail are gamma as
    /// plain probabilities or, when decoding, a state in the first element. Entry and head belong
    /// to the lane's first row, and exit and tail to the row after its last.
    enum Part { entry, exit, head, tail };

    Boundaries(Index records, Index states, bool retraces)
        : states_(states), parts_(retraces ? 4 : 2), values_(records * parts_ * states) {}

    std::span<double> at(Index record, Part part) {
        return {&values_[(record * parts_ + part) * states_], static_cast<std::size_t>(states_)};
    }

private:
    Index states_;
    Index parts_;
    RecycledVector<double> values_;
};

constexpr bool retraces(Task task) {
    return task == Task::smooth || task == Task::decode || task == Task::expect;
}

struct Sweep {
    Semiring semiring;
    /// The job's task, or Task::score to run forward without output.
    Task task;
    /// In the order of their rows.
    std::span<const Lane> lanes;
    std::span<LaneResult> results;
    Boundaries &boundaries;
    /// Added to by Task::expect, unless null. The scaled semiring adds alpha x ratio for the
    /// transitions, and leaves it to the caller to multiply that by A, unless A varies in time.
    Statistics *statistics;
    /// If not 0, the lanes are whole sequences, which the back end cuts and checks by itself. One
    /// scores NaN if a piece fails, or else infinity if two disagree; the statistics are then
    /// undefined.
    Index piece_warm_up = 0;
};

/// What the planner needs to know of a back end. None of it may depend on the thread count.
struct Geometry {
    /// More lanes than this run no faster.
    Index ample_lanes = 1;
    /// This many take no longer than one, so they are worth having whatever their warm-up.
    Index free_lanes = 1;
    /// The lane length that suits the caches.
    Index preferred_length = 1;
    /// The longest lane, and the longest trail, that memory allows.
    Index longest = 1;
    /// The most steps, warm-ups included, of a lane that the back end cuts into pieces; or 0.
    Index longest_in_pieces = 0;
};

/// The bound on Geometry::longest, which keeps step counts within 32 bits.
inline constexpr Index longest_lane = Index{1} << 22;

struct Arithmetic {
    Precision precision;
    /// A step fails if its best log-density, or the logarithm of its c, is further than this from
    /// zero.
    double reach;
};

/// A back end, bound to one job in one precision.
class Sweeper {
public:
    virtual ~Sweeper() = default;
    virtual Geometry geometry() const = 0;
    virtual void run(const Sweep &sweep) = 0;
};

/// Runs a sweep, and gives its statistics as expected counts in either semiring.
void sweep_and_weigh(Sweeper &sweeper, const Hmm &model, Sweep sweep);

/// Whether the scaled semiring can be trusted to set out from a predicted vector.
bool fits_scaled(std::span<const double> vector, Precision precision, bool as_logarithms);

/// The job's packed emission as `make` prepares it; kept with the model unless the job shapes it.
template <class Copy, class Make>
std::shared_ptr<const Copy> emission_copy(const Job &job, Precision precision,
                                          const std::shared_ptr<const void> &owner,
                                          const Make &make) {
    const Emission &emission = *job.model.value.emission;
    const auto build = [&] {
        return make(emission.pack(job.data.value, job.pivots, precision == Precision::float32));
    };
    if (!job.pivots.empty() || emission.packs_for(job.data.value))
        return std::make_shared<const Copy>(build());
    return job.model.copies.get<Copy>(owner, static_cast<int>(precision), build);
}

} // namespace markov
