#include "backend/lanes/arrival_slices.hpp"

#include <numeric>

namespace markov {
namespace {

/// Where the next entry of a state or a jump goes.
class Cursor {
public:
    Cursor() = default;
    Cursor(const ArrivalPlan &plan, Index place, Index band) {
        const bool is_crowded = place >= plan.sums();
        const Index sum = is_crowded ? plan.crowd_starts[place - plan.sums()] : place;
        const Index slot =
            plan.slice_starts[band * plan.slices() + sum / plan.height] * plan.height +
            sum % plan.height;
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
    const AlignedArray<Cursor> all_cursors(plan.bands * (end - first));
    for (Index band = 0; band < plan.bands; ++band)
        for (Index to = first; to < end; ++to)
            all_cursors.data()[band * (end - first) + to - first] =
                Cursor(plan, plan.places[to], band);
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
        Cursor *cursors = all_cursors.data() + plan.band_of_state[from] * (end - first);
        while (entry < stop) {
            const auto part = std::span(buffer).first(std::min(std::ssize(buffer), stop - entry));
            links.read_entries(from, entry, part);
            for (const double probability : part) {
                const Index slot = cursors[targets[entry++] - first].next();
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
    const Index first_slot = Cursor(plan, plan.first_jump() + kind, 0).next() - plan.first_state();
    std::iota(slices.sources.data() + first_slot + plan.first_state(),
              slices.sources.data() + first_slot + plan.first_jump(), plan.first_state());
    for (Index state = 0; state < std::ssize(plan.places); ++state) {
        const Index place = plan.places[state];
        slices.weights.data()[first_slot + place] = static_cast<Real>(jump.chances[state]);
        slices.landings[kind * plan.size() + place] = static_cast<Real>(jump.landing[state]);
    }
}

} // namespace

template <class Real>
ArrivalSlices<Real>::ArrivalSlices(const Context &context, const Transitions &links,
                                   const Jumps &jumps, Index height, Index bands)
    : plan(links, jumps, height, bands), sources(plan.slots()), weights(plan.slots()),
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
