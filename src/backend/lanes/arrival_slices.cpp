#include "backend/lanes/arrival_slices.hpp"

#include <bit>
#include <numeric>

namespace markov {
namespace {

/// Bounds the time that a sum takes, and its rounding error.
constexpr Index most_terms = 256;

std::vector<std::int32_t> count_arrivals(const Sparsity &sparsity) {
    std::vector<std::int32_t> arrivals(sparsity.states());
    for (const std::int32_t to : sparsity.targets)
        ++arrivals[to];
    return arrivals;
}

/// States that are read often, because they have many ways out, come first and so share the cache.
/// Among those alike, the sums of one length lie together. Ties keep the caller's order, which may
/// have locality of its own.
Index sorting_key(Index departures, Index arrivals) {
    return std::countl_zero(static_cast<std::uint32_t>(departures)) * (most_terms + 1) +
           most_terms - arrivals;
}

constexpr Index sorting_keys = 33 * (most_terms + 1);

/// Where the next entry of a state or a jump goes.
class Cursor {
public:
    Cursor() = default;
    Cursor(const ArrivalPlan &plan, Index place) {
        const bool is_crowded = place >= plan.sums();
        const Index sum = is_crowded ? plan.crowd_starts[place - plan.sums()] : place;
        const Index slot = plan.slice_starts[sum / plan.height] * plan.height + sum % plan.height;
        packed_ = slot << stride_bits | (is_crowded ? 1 : plan.height);
    }

    Index next() {
        const Index slot = packed_ >> stride_bits;
        packed_ += (packed_ & ((1 << stride_bits) - 1)) << stride_bits;
        return slot;
    }

private:
    static constexpr int stride_bits = 8;
    Index packed_ = 0;
};

/// Enters the transitions into the states from `first` up to `end`, by ascending source.
template <class Real>
void fill_targets(ArrivalSlices<Real> &slices, const Transitions &links, const Jumps &jumps,
                  Index first, Index end, Progress &progress) {
    const ArrivalPlan &plan = slices.plan;
    const AlignedArray<Cursor> cursors(end - first);
    for (Index to = first; to < end; ++to)
        cursors.data()[to - first] = Cursor(plan, plan.places[to]);
    const std::int32_t *targets = links.sparsity()->targets.data();
    std::array<double, 64> buffer;
    for (Index from = 0; from < links.states(); ++from) {
        if (from % (1 << 16) == 0)
            progress.poll();
        Index entry = links.first_entry(from);
        Index stop = entry;
        for (const std::int32_t to :
             std::span(targets + entry, targets + links.first_entry(from + 1))) {
            entry += to < first ? 1 : 0;
            stop += to < end ? 1 : 0;
        }
        const double follow = jumps.empty() ? 1 : jumps.follow[from];
        while (entry < stop) {
            const auto part = std::span(buffer).first(std::min(std::ssize(buffer), stop - entry));
            links.read_entries(from, entry, part);
            for (const double probability : part) {
                const Index slot = cursors.data()[targets[entry++] - first].next();
                slices.sources.data()[slot] = plan.places[from];
                slices.weights.data()[slot] = static_cast<Real>(follow * probability);
            }
        }
    }
}

/// A jump reads the places in order, whether or not they hold a state.
template <class Real>
void fill_jump(ArrivalSlices<Real> &slices, const Jump &jump, Index kind) {
    const ArrivalPlan &plan = slices.plan;
    const Index first_slot = Cursor(plan, plan.first_jump() + kind).next() - plan.first_state();
    std::iota(slices.sources.data() + first_slot + plan.first_state(),
              slices.sources.data() + first_slot + plan.first_jump(), plan.first_state());
    for (Index state = 0; state < std::ssize(plan.places); ++state) {
        const Index place = plan.places[state];
        slices.weights.data()[first_slot + place] = static_cast<Real>(jump.chances[state]);
        slices.landings[kind * plan.size() + place] = static_cast<Real>(jump.landing[state]);
    }
}

} // namespace

ArrivalPlan::ArrivalPlan(const Transitions &links, const Jumps &jumps, Index slice_height)
    : height(slice_height), jump_kinds(std::ssize(jumps.kinds)), places(links.states()) {
    const Index states = links.states();
    const std::vector<std::int32_t> arrivals = count_arrivals(*links.sparsity());
    const auto key_of = [&](Index state) {
        return sorting_key(links.first_entry(state + 1) - links.first_entry(state),
                           arrivals[state]);
    };
    const auto add_crowd = [&](Index entries) {
        for (Index terms = divide_up(entries, height); terms > 0; terms -= most_terms)
            slice_starts.push_back(slice_starts.back() + std::min(terms, most_terms));
        crowd_starts.push_back(static_cast<std::int32_t>(sums()));
    };
    std::vector<Index> next_of_key(sorting_keys + 1);
    for (Index state = 0; state < states; ++state)
        if (arrivals[state] > most_terms)
            add_crowd(arrivals[state]);
        else
            ++next_of_key[key_of(state) + 1];
    std::partial_sum(next_of_key.begin(), next_of_key.end(), next_of_key.begin());
    const Index plain_sums = round_up(next_of_key.back(), height);
    const Index crowded_states = crowds();
    for (Index kind = 0; kind < jump_kinds; ++kind)
        add_crowd(plain_sums + crowded_states);

    const Index first = sums();
    if (first + plain_sums + crowds() > std::numeric_limits<std::int32_t>::max())
        fail(MARKOV_ERROR_UNSUPPORTED, "a chain of ", states, " states and ", links.entries(),
             " entries is too large to step");
    std::vector<Index> terms(plain_sums / height);
    for (Index state = 0, crowd = 0; state < states; ++state) {
        const bool is_crowded = arrivals[state] > most_terms;
        const Index rank = is_crowded ? plain_sums + crowd++ : next_of_key[key_of(state)]++;
        places[state] = static_cast<std::int32_t>(first + rank);
        if (!is_crowded)
            terms[rank / height] = std::max<Index>(terms[rank / height], arrivals[state]);
    }
    for (const Index count : terms)
        slice_starts.push_back(slice_starts.back() + count);
}

template <class Real>
ArrivalSlices<Real>::ArrivalSlices(const Context &context, const Transitions &links,
                                   const Jumps &jumps, Index height)
    : plan(links, jumps, height), sources(plan.slots()), weights(plan.slots()),
      landings(plan.jump_kinds * plan.size()) {
    links.workers().for_each_block(plan.slots(), 1, [this](Index begin, Index end) {
        std::fill(sources.data() + begin, sources.data() + end, 0);
        std::fill(weights.data() + begin, weights.data() + end, 0);
    });
    // Each part reads all the targets, so there are no more parts than threads. The result is the
    // same for any number of them.
    constexpr Index least_part_entries = Index{1} << 17;
    const Index states = links.states();
    const Index parts =
        std::clamp<Index>(links.entries() / least_part_entries, 1, context.pool.threads());
    context.pool.run(parts + plan.jump_kinds, context.progress, [&](Index task) {
        if (task < parts)
            fill_targets(*this, links, jumps, states * task / parts, states * (task + 1) / parts,
                         context.progress);
        else
            fill_jump(*this, jumps.kinds[task - parts], task - parts);
    });
}

template struct ArrivalSlices<float>;
template struct ArrivalSlices<double>;

} // namespace markov
