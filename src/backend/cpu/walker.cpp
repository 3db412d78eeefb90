#include "backend/cpu/walker.hpp"

#include "backend/cpu/flush_to_zero.hpp"
#include "backend/lanes/arrival_slices.hpp"

#include <numeric>

namespace markov::cpu {
namespace {

/// A step waits on scattered reads, which wider instructions do not hasten. Independent sums of
/// equal length keep many of them in flight.
constexpr Index height = 8;
/// The entries and sums that make a task worth handing to a thread.
constexpr Index task_work = Index{1} << 16;

template <class Real>
class HostWalker final : public Walker {
public:
    HostWalker(const Context &context, const Transitions &links, const Jumps &jumps,
               const Copies &copies)
        : context_(context), workers_(links.workers()),
          slices_(copies.get<ArrivalSlices<Real>>(
              nullptr, arrival_variant(precision_of<Real>, jumps),
              [&] { return ArrivalSlices<Real>(context, links, jumps, height); })),
          plan_(slices_->plan) {
        for (Index slice = 1; slice <= plan_.slices(); ++slice)
            if (slice == plan_.slices() ||
                work_before(slice) >= work_before(cuts_.back()) + task_work)
                cuts_.push_back(slice);
    }

    void load(std::span<const double> vectors) override {
        count_ = std::ssize(vectors) / states();
        memory_.emplace(2 * count_ * plan_.size());
        for (Index vector = 0; vector < count_; ++vector)
            std::fill_n(frame(vector, step_), plan_.size(), 0);
        for_each_state(vectors, [](double given, Real &held) { held = static_cast<Real>(given); });
    }

    void advance(Index steps) override {
        const Index work = work_before(plan_.slices());
        const Index stride = std::max<Index>(task_work / work, 1);
        for (const Index end = step_ + steps; step_ < end; step_ = std::min(step_ + stride, end)) {
            context_.progress.poll();
            if (work > 2 * task_work) {
                for (Index vector = 0; vector < count_; ++vector)
                    step_with_threads(frame(vector, step_), frame(vector, step_ + 1));
                continue;
            }
            context_.pool.run(count_, context_.progress, [&](Index vector) {
                for (Index step = step_; step < std::min(step_ + stride, end); ++step) {
                    Real *next = frame(vector, step + 1);
                    add_slices(frame(vector, step), next, 0, plan_.slices());
                    add_crowds(next, 0, plan_.crowds());
                    land(next, plan_.first_state(), plan_.first_jump());
                }
            });
        }
    }

    double last_change() override {
        const Real *now = frame(0, step_) + plan_.first_state();
        const Real *before = frame(0, step_ + 1) + plan_.first_state();
        return workers_.sum_blocks(state_places(), [&](Index begin, Index end) {
            return std::transform_reduce(now + begin, now + end, before + begin, 0.0, std::plus(),
                                         [](double a, double b) { return std::abs(a - b); });
        });
    }

    void retreat() override { --step_; }

    void store(std::span<double> vectors) override {
        for_each_state(vectors, [](double &result, Real held) { result = held; });
    }

    Trace trace() const override { return {KernelShape::wide, precision_of<Real>}; }

private:
    Index states() const { return std::ssize(plan_.places); }
    Index state_places() const { return plan_.first_jump() - plan_.first_state(); }
    Index work_before(Index slice) const { return (plan_.slice_starts[slice] + slice) * height; }

    /// A vector's steps go to and fro between two frames.
    Real *frame(Index vector, Index step) const {
        return memory_->data() + (2 * vector + step % 2) * plan_.size();
    }

    template <class Value, class Visit>
    void for_each_state(std::span<Value> vectors, const Visit &visit) const {
        for (Index vector = 0; vector < count_; ++vector)
            workers_.for_each_block(states(), 1, [&](Index begin, Index end) {
                Value *outer = &vectors[vector * states()];
                Real *inner = frame(vector, step_);
                for (Index state = begin; state < end; ++state)
                    visit(outer[state], inner[plan_.places[state]]);
            });
    }

    void step_with_threads(const Real *now, Real *next) const {
        context_.pool.run(std::ssize(cuts_) - 1, context_.progress,
                          [&](Index task) { add_slices(now, next, cuts_[task], cuts_[task + 1]); });
        workers_.for_each_block(plan_.crowds(), height,
                                [&](Index begin, Index end) { add_crowds(next, begin, end); });
        if (plan_.jump_kinds > 0)
            workers_.for_each_block(state_places(), 1, [&](Index begin, Index end) {
                land(next, plan_.first_state() + begin, plan_.first_state() + end);
            });
    }

    void add_slices(const Real *now, Real *next, Index begin, Index end) const {
        const FlushToZero flush;
        const std::int32_t *sources = slices_->sources.data();
        const Real *weights = slices_->weights.data();
        for (Index slice = begin; slice < end; ++slice) {
            std::array<Real, height> sums{};
            const Index stop = plan_.slice_starts[slice + 1] * height;
            for (Index slot = plan_.slice_starts[slice] * height; slot < stop; slot += height)
                for (Index lane = 0; lane < height; ++lane)
                    sums[lane] += now[sources[slot + lane]] * weights[slot + lane];
            std::ranges::copy(sums, next + slice * height);
        }
    }

    void add_crowds(Real *next, Index begin, Index end) const {
        for (Index crowd = begin; crowd < end; ++crowd) {
            CompensatedSum total;
            for (Index sum = plan_.crowd_starts[crowd]; sum < plan_.crowd_starts[crowd + 1]; ++sum)
                total.add(next[sum]);
            next[plan_.sums() + crowd] = static_cast<Real>(total.value());
        }
    }

    void land(Real *next, Index begin, Index end) const {
        const FlushToZero flush;
        for (Index kind = 0; kind < plan_.jump_kinds; ++kind) {
            const Real weight = next[plan_.first_jump() + kind];
            const Real *landing = &slices_->landings[kind * plan_.size()];
            for (Index place = begin; place < end; ++place)
                next[place] += weight * landing[place];
        }
    }

    const Context &context_;
    const Workers &workers_;
    std::shared_ptr<const ArrivalSlices<Real>> slices_;
    const ArrivalPlan &plan_;
    /// The slices at which tasks begin, and then the end.
    std::vector<Index> cuts_{0};
    std::optional<AlignedArray<Real>> memory_;
    Index count_ = 0;
    Index step_ = 0;
};

} // namespace

std::unique_ptr<Walker> make_walker(const Context &context, const Transitions &links,
                                    const Jumps &jumps, const Copies &copies) {
    if (context.precision == Precision::float32)
        return std::make_unique<HostWalker<float>>(context, links, jumps, copies);
    return std::make_unique<HostWalker<double>>(context, links, jumps, copies);
}

} // namespace markov::cpu
