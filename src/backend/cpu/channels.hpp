// Passes over the channels of a matrix, shared among threads.
#pragma once

#include "backend/backend.hpp"
#include "backend/cpu/network_kernels.hpp"
#include "base/memory.hpp"

#include <algorithm>

namespace markov::cpu {

/// The most tasks that keep sums of their own, which one thread then has to add.
inline constexpr Index most_summing_tasks = 256;

/// Cuts rows of channels x `extent` values into patches, which do not depend on the thread count.
/// Vectors lie along a channel's values if those are many. Otherwise each column counts as a run,
/// and short rows are joined into longer ones.
template <class Real>
class Channels {
public:
    Channels(const Context &context, const LayerKernels<Real> &kernels, const Patch<Real> &whole,
             Index extent)
        : context_(context), kernels_(kernels), whole_(whole), extent_(extent),
          run_(extent > std::min(whole.rows, long_side) ? extent : 1),
          columns_(whole.columns * (whole.columns < 2 * long_side && whole.rows >= 64 * joined_rows
                                        ? joined_rows
                                        : 1)),
          rows_(divide_up(whole.rows * whole.columns, columns_)),
          width_(
              std::min(columns_, std::max(patch_width, round_up(Workers::block_rows(rows_), 16)))),
          across_(divide_up(columns_, width_)),
          height_(std::max({long_side, Workers::block_rows(width_),
                            divide_up(rows_ * across_, most_summing_tasks)})),
          tasks_(divide_up(rows_, height_) * across_) {}

    Index size() const { return whole_.columns / extent_; }

    /// About pivot(channel).
    template <class Pivot>
    std::vector<NormSums> sums(const Pivot &pivot) const {
        std::vector<NormSums> totals(size());
        for (Index channel = 0; channel < size(); ++channel)
            totals[channel] = {
                static_cast<double>(whole_.rows * extent_), pivot(channel), 0, 0, 0, 0};
        const AlignedArray<double> pivots(columns_ / run_);
        for_runs(0, columns_,
                 [&](Index run, Index channel) { pivots.data()[run] = totals[channel].pivot; });
        // The padding keeps the tasks' sums in different cache lines.
        const Index pitch = round_up(width_ / run_ + 2, 8);
        const Index each = (whole_.is_backward ? 4 : 2) * pitch;
        RecycledVector<double> parts(tasks_ * each);
        for_patches([&](Index task, const Patch<Real> &patch, Index first) {
            kernels_.sum_runs(patch, {run_, first % run_}, pivots.data() + first / run_,
                              &parts[task * each], pitch);
        });
        for (Index task = 0; task < tasks_; ++task) {
            const Index first = task % across_ * width_;
            for_runs(first, std::min(first + width_, columns_), [&](Index run, Index channel) {
                const double *part = &parts[task * each + run];
                totals[channel].deviations += part[0];
                totals[channel].squares += part[pitch];
                if (whole_.is_backward) {
                    totals[channel].gradients += part[2 * pitch];
                    totals[channel].products += part[3 * pitch];
                }
            });
        }
        return totals;
    }

    /// About each channel's first value, or if need be its mean.
    std::vector<NormSums> centred_sums() const {
        auto totals = sums([this](Index channel) { return whole_.input[channel * extent_]; });
        if (std::ranges::none_of(totals, needs_new_pivot, moments_of))
            return totals;
        return sums([&](Index channel) {
            return totals[channel].pivot + moments_of(totals[channel]).offset;
        });
    }

    /// Applies map_of(channel), which it calls once for each.
    template <class MapOf>
    void map(const MapOf &map_of) const {
        std::vector<NormMap<Real>> maps(size());
        for (Index channel = 0; channel < size(); ++channel)
            maps[channel] = map_of(channel);
        const Index pitch = round_up(columns_ / run_, 16);
        const AlignedArray<Real> room(5 * pitch);
        const auto from_run = [&]<class Pointer>(Pointer first) {
            return NormMap<Pointer>{first, first + pitch, first + 2 * pitch, first + 3 * pitch,
                                    first + 4 * pitch};
        };
        for_runs(0, columns_, [&](Index run, Index channel) {
            const NormMap<Real *> own = from_run(room.data() + run);
            *own.centre = maps[channel].centre;
            *own.factor = maps[channel].factor;
            *own.addend = maps[channel].addend;
            *own.gradient_centre = maps[channel].gradient_centre;
            *own.slope = maps[channel].slope;
        });
        for_patches([&](Index, const Patch<Real> &patch, Index first) {
            const Real *const own = room.data() + first / run_;
            kernels_.map_runs(patch, {run_, first % run_}, from_run(own));
        });
    }

private:
    /// A run or a column so long repays the handling of its sums.
    static constexpr Index long_side = 128;
    /// So many rows make whole vectors.
    static constexpr Index joined_rows = 16;
    /// The sums of so many columns stay in the cache.
    static constexpr Index patch_width = 1024;

    /// Calls visit(run, channel) for the runs that meet some columns, counting them from 0.
    template <class Visit>
    void for_runs(Index first, Index end, const Visit &visit) const {
        const Index channels = size();
        const Index count = divide_up(end, run_) - first / run_;
        const Index each = extent_ / run_;
        Index channel = first / extent_ % channels;
        Index within = first / run_ % each;
        for (Index run = 0; run < count; ++run) {
            visit(run, channel);
            if (++within == each) {
                within = 0;
                channel = channel + 1 == channels ? 0 : channel + 1;
            }
        }
    }

    /// Calls work(task, patch, first column). The last of the joined rows may be short, and is then
    /// a further patch of its task.
    template <class Work>
    void for_patches(const Work &work) const {
        const Index size = whole_.rows * whole_.columns;
        context_.pool.run(tasks_, context_.progress, [&](Index task) {
            context_.progress.poll();
            const Index first = task % across_ * width_;
            const auto run_patch = [&](Index top, Index rows, Index end) {
                const Index at = top * columns_ + first;
                if (rows > 0 && end > first)
                    work(task,
                         {whole_.input + at, whole_.target + at, whole_.is_backward, rows,
                          std::min(width_, end - first), columns_},
                         first);
            };
            const Index top = task / across_ * height_;
            const Index bottom = std::min(top + height_, size / columns_);
            run_patch(top, bottom - top, columns_);
            if (bottom < top + height_)
                run_patch(bottom, 1, size % columns_);
        });
    }

    const Context &context_;
    const LayerKernels<Real> &kernels_;
    Patch<Real> whole_;
    Index extent_;
    Index run_;
    /// After joining.
    Index columns_;
    Index rows_;
    /// The patches.
    Index width_;
    Index across_;
    Index height_;
    Index tasks_;
};

} // namespace markov::cpu
