#include "backend/lanes/arrival_plan.hpp"

#include <bit>
#include <numeric>

namespace markov {
namespace {

using States = std::vector<std::int32_t>;

/// Bounds the time that a sum takes, and its rounding error.
constexpr Index most_terms = 256;
constexpr Index ranks = 33;

/// The lower, the more ways out a state has, and so the more often it is read.
Index rank_of(const Transitions &links, Index state) {
    const Index departures = links.first_entry(state + 1) - links.first_entry(state);
    return std::countl_zero(static_cast<std::uint32_t>(departures));
}

/// A stable sort by keys that are below `keys`.
template <class KeyOf>
void sort_by(States &states, Index keys, const KeyOf &key_of) {
    std::vector<std::int32_t> found(states.size());
    std::vector<Index> next(keys + 1);
    for (std::size_t at = 0; at < states.size(); ++at) {
        found[at] = static_cast<std::int32_t>(key_of(states[at]));
        ++next[found[at] + 1];
    }
    std::partial_sum(next.begin(), next.end(), next.begin());
    States sorted(states.size());
    for (std::size_t at = 0; at < states.size(); ++at)
        sorted[next[found[at]]++] = states[at];
    states.swap(sorted);
}

std::vector<std::uint8_t> share_out(const Transitions &links, Index bands) {
    std::vector<std::uint8_t> band_of_state(links.states());
    if (bands == 1)
        return band_of_state;
    States states(links.states());
    std::iota(states.begin(), states.end(), 0);
    sort_by(states, ranks, [&](Index state) { return rank_of(links, state); });
    for (Index at = 0; at < links.states(); ++at)
        band_of_state[states[at]] = static_cast<std::uint8_t>(at * bands / links.states());
    return band_of_state;
}

/// The number of transitions into each state from each band.
class Arrivals {
public:
    Arrivals(const Transitions &links, const ArrivalPlan &plan)
        : states_(links.states()), bands_(plan.bands), counts_(bands_ * states_) {
        const std::int32_t *targets = links.sparsity()->targets.data();
        const auto count = [&](Index band, Index first, Index end) {
            for (Index entry = first; entry < end; ++entry)
                ++counts_[band * states_ + targets[entry]];
        };
        if (bands_ == 1) {
            count(0, 0, links.entries());
            return;
        }
        links.workers().for_each_block(bands_, links.entries(), [&](Index begin, Index end) {
            for (Index from = 0; from < states_; ++from)
                if (const Index band = plan.band_of_state[from]; band >= begin && band < end)
                    count(band, links.first_entry(from), links.first_entry(from + 1));
        });
    }

    Index from(Index band, Index state) const { return counts_[band * states_ + state]; }

    Index total(Index state) const {
        Index sum = 0;
        for (Index band = 0; band < bands_; ++band)
            sum += from(band, state);
        return sum;
    }

private:
    Index states_;
    Index bands_;
    std::vector<std::int32_t> counts_;
};

/// States that are read often come first, and so share the cache. Among those alike, sums of the
/// same lengths lie together. Ties keep the caller's order, which may have locality of its own.
void order_for_slices(States &plain, const Transitions &links, const ArrivalPlan &plan,
                      const Arrivals &arrivals) {
    constexpr Index lengths = most_terms + 1;
    for (Index band = plan.bands - 1; band > 0; --band)
        sort_by(plain, lengths, [&](Index state) { return arrivals.from(band, state); });
    sort_by(plain, plan.bands * ranks * lengths, [&](Index state) {
        return (plan.band_of_state[state] * ranks + rank_of(links, state)) * lengths + most_terms -
               arrivals.total(state);
    });
}

} // namespace

ArrivalPlan::ArrivalPlan(const Transitions &links, const Jumps &jumps, Index slice_height,
                         Index band_count)
    : height(slice_height), bands(band_count), jump_kinds(std::ssize(jumps.kinds)),
      band_of_state(share_out(links, bands)), places(links.states()) {
    const Arrivals arrivals(links, *this);
    States plain;
    States crowded;
    plain.reserve(links.states());
    for (std::int32_t state = 0; state < links.states(); ++state)
        (arrivals.total(state) > most_terms ? crowded : plain).push_back(state);
    order_for_slices(plain, links, *this, arrivals);
    const Index plain_sums = round_up(std::ssize(plain), height);

    std::vector<std::vector<Index>> terms(bands);
    const auto add_crowd = [&](const auto &entries_from) {
        Index most = 0;
        for (Index band = 0; band < bands; ++band)
            most = std::max(most, entries_from(band));
        for (Index done = 0; done * height < most; done += most_terms)
            for (Index band = 0; band < bands; ++band)
                terms[band].push_back(
                    std::clamp<Index>(divide_up(entries_from(band), height) - done, 0, most_terms));
        crowd_starts.push_back(static_cast<std::int32_t>(std::ssize(terms[0]) * height));
    };
    for (const Index state : crowded)
        add_crowd([&](Index band) { return arrivals.from(band, state); });
    for (Index kind = 0; kind < jump_kinds; ++kind)
        add_crowd([&](Index band) { return band == 0 ? plain_sums + std::ssize(crowded) : 0; });

    const Index first = std::ssize(terms[0]) * height;
    if (first + plain_sums + crowds() > std::numeric_limits<std::int32_t>::max())
        fail(MARKOV_ERROR_UNSUPPORTED, "a chain of ", links.states(), " states and ",
             links.entries(), " entries is too large to step");
    for (Index at = 0; at < std::ssize(plain); ++at)
        places[plain[at]] = static_cast<std::int32_t>(first + at);
    for (Index at = 0; at < std::ssize(crowded); ++at)
        places[crowded[at]] = static_cast<std::int32_t>(first + plain_sums + at);

    slice_starts.push_back(0);
    for (Index band = 0; band < bands; ++band) {
        terms[band].resize((first + plain_sums) / height);
        for (Index at = 0; at < std::ssize(plain); at += height)
            for (const Index state :
                 std::span(plain).subspan(at, std::min(height, std::ssize(plain) - at))) {
                Index &longest = terms[band][(first + at) / height];
                longest = std::max(longest, arrivals.from(band, state));
            }
        for (const Index count : terms[band])
            slice_starts.push_back(slice_starts.back() + count);
    }
}

} // namespace markov
