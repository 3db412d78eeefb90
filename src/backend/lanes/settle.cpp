#include "backend/lanes/settle.hpp"

#include <algorithm>

namespace markov {
namespace {

constexpr Index tolerated_one_in = 8;
/// Speculation gets these rounds, and more only while each leaves fewer chunks in doubt.
constexpr Index trial_rounds = 4;

} // namespace

Settlement::Settlement(const Job &job, Precision precision, Sweeper &sweeper, const Plan &plan,
                       Index first, Index end)
    : job_(job), precision_(precision), plan_(plan),
      chunks_(job, precision, sweeper, plan, first, end), tallies_(chunks_.size(), Tally::nowhere) {
    RecycledVector<Request> requests;
    requests.reserve(chunks_.size());
    for (Index index = 0; index < chunks_.size(); ++index) {
        const bool is_whole = chunks_[index].record < 0;
        if (is_whole || plan.warm_up > 0) {
            requests.emplace_back().chunk = index;
            tallies_[index] = Tally::guessed;
        }
        if (index > 0 && chunks_[index].sequence == chunks_[index - 1].sequence)
            stretches_.back().last = index;
        else if (!is_whole)
            stretches_.push_back({index, index});
    }
    unsettled_ = stretches_;
    if (job.task == Task::expect)
        guessed_ = certain_ = Statistics(job.model.value);
    chunks_.run(requests, job.task, job.task == Task::expect ? &guessed_ : nullptr);
}

bool Settlement::stands_on_neighbour(Index index, Direction direction) {
    return chunks_[index].has_run(direction) && chunks_.agrees(index, direction);
}

bool Settlement::needs_longer_warm_up() {
    Index boundaries = 0;
    Index disagreeing = 0;
    for (std::size_t each = 0; each < stretches_.size(); ++each) {
        boundaries += stretches_[each].last - stretches_[each].first;
        advance(each, Direction::forward);
        for (Index index = unsettled_[each].first; index <= unsettled_[each].last; ++index)
            if (chunks_[index - 1].can_hand_over(Direction::forward) &&
                !stands_on_neighbour(index, Direction::forward))
                ++disagreeing;
    }
    return disagreeing > std::max<Index>(2, boundaries / tolerated_one_in);
}

std::optional<Index> Settlement::advance(std::size_t stretch, Direction direction) {
    const Stretch &whole = stretches_[stretch];
    Stretch &unsettled = unsettled_[stretch];
    const bool forward = direction == Direction::forward;
    Index &next = forward ? unsettled.first : unsettled.last;
    for (; unsettled.first <= unsettled.last; next += forward ? 1 : -1) {
        const bool is_exact =
            next == unsettled.exact || next == (forward ? whole.first : whole.last);
        if (is_exact ? !chunks_[next].has_run(direction) : !stands_on_neighbour(next, direction))
            return next;
        if (chunks_[next].result.failed_step >= 0)
            unsettled.last = next; // The sequence is impossible, and ends here.
    }
    return std::nullopt;
}

// Each round runs, for every sequence, the nearest chunk that does not stand, from its true vector.
// While speculating it also runs the later ones that disagree, from their neighbours' present
// vectors, which in effect lengthens their warm-up by a chunk.
void Settlement::settle(Direction direction) {
    const Index towards_neighbour = direction == Direction::forward ? -1 : 1;
    bool speculates = plan_.warm_up > 0;
    Index earlier_doubts = chunks_.size();
    for (Index round = 0;; ++round) {
        std::vector<Index> indices;
        Index doubts = 0;
        for (std::size_t each = 0; each < stretches_.size(); ++each) {
            const auto nearest = advance(each, direction);
            if (!nearest)
                continue;
            unsettled_[each].exact = *nearest;
            const Stretch open = speculates ? unsettled_[each] : Stretch{*nearest, *nearest};
            for (Index index = open.first; index <= open.last; ++index) {
                const bool is_doubtful =
                    index != *nearest &&
                    (!chunks_[index].has_run(direction) ||
                     (chunks_[index + towards_neighbour].can_hand_over(direction) &&
                      !chunks_.agrees(index, direction)));
                if (index == *nearest || is_doubtful)
                    indices.push_back(index);
                doubts += is_doubtful ? 1 : 0;
            }
        }
        if (indices.empty())
            return;
        // Boundaries that keep disagreeing show a memory too long for float32's rounding.
        if (precision_ == Precision::float32 && direction == Direction::forward &&
            round * plan_.length > longest_float32_chunk)
            throw Float32Unfit();
        rerun(indices, direction, doubts == 0);
        // Speculating compares every open chunk, so it also ends once it finds none in doubt.
        const bool gains = doubts > 0 && 8 * doubts <= 7 * earlier_doubts;
        speculates = speculates && (round < trial_rounds || gains);
        earlier_doubts = doubts;
    }
}

void Settlement::rerun(const std::vector<Index> &indices, Direction direction, bool is_certain) {
    const bool forward = direction == Direction::forward;
    const bool counts = !forward && is_certain && job_.task == Task::expect;
    RecycledVector<Request> requests;
    for (const Index index : indices) {
        const Index neighbour = index + (forward ? -1 : 1);
        const bool takes_over = neighbour >= 0 && neighbour < chunks_.size() &&
                                chunks_[neighbour].sequence == chunks_[index].sequence &&
                                chunks_[neighbour].can_hand_over(direction);
        if (takes_over)
            chunks_.take_over(index, direction);
        requests.push_back({index, takes_over || !forward, takes_over && !forward});
        reruns_ += chunks_[index].has_run(direction) ? 1 : 0;
        guess_is_spoilt_ = guess_is_spoilt_ || tallies_[index] == Tally::guessed;
        tallies_[index] = counts ? Tally::certain : Tally::nowhere;
    }
    chunks_.run(requests, forward && retraces(job_.task) ? Task::score : job_.task,
                counts ? &certain_ : nullptr);
}

Statistics Settlement::gather_statistics() {
    RecycledVector<Request> requests;
    for (Index index = 0; index < chunks_.size(); ++index)
        if (tallies_[index] == Tally::nowhere ||
            (tallies_[index] == Tally::guessed && guess_is_spoilt_))
            requests.push_back({index, true, true});
    chunks_.run(requests, Task::expect, &certain_);
    if (!guess_is_spoilt_)
        certain_.add(guessed_);
    return std::move(certain_);
}

void Settlement::finish(Outcome &outcome) {
    const bool is_cut = !stretches_.empty();
    settle(Direction::forward);
    bool all_possible = true;
    for (Index index = 0; index < chunks_.size();) {
        const Index sequence = chunks_[index].sequence;
        Index &impossible_step = outcome.impossible_steps[sequence];
        CompensatedSum score;
        for (; index < chunks_.size() && chunks_[index].sequence == sequence; ++index) {
            const Chunk &chunk = chunks_[index];
            score.add(chunk.result.score);
            if (impossible_step < 0 && chunk.result.failed_step >= 0)
                impossible_step =
                    chunk.begin + chunk.result.failed_step - job_.data.value.start(sequence);
        }
        outcome.scores[sequence] = score.value();
        all_possible = all_possible && impossible_step < 0;
    }

    std::erase_if(stretches_, [&](const Stretch &stretch) {
        return outcome.impossible_steps[chunks_[stretch.first].sequence] >= 0;
    });
    unsettled_ = stretches_;
    if (retraces(job_.task))
        settle(Direction::backward);
    if (job_.task == Task::expect && all_possible)
        outcome.statistics.add(gather_statistics());

    Trace &trace = outcome.trace;
    trace.chunks += chunks_.size();
    trace.reruns += reruns_;
    if (is_cut)
        trace.warm_up = plan_.warm_up;
    for (Index index = 0; index < chunks_.size(); ++index)
        trace.wide_range_lanes += chunks_[index].is_wide_range ? 1 : 0;
}

} // namespace markov
