#include "backend/opencl/norm.hpp"

namespace markov::opencl {
namespace {

/// With more turns for each work-item, further launches cost less than they save.
constexpr Index most_unsplit_turns = 8;
/// Of the kernel that applies the terms. Short-lived groups keep the whole device at one place in
/// the array, which suits its memory.
constexpr Index applying_turns = 1;
/// In a large array, teams shrink to give each work-item so many, which repay its reduction.
constexpr Index least_large_turns = 2;

/// The columns that a group reads side by side. Few give a small array to many compute units, and
/// many give a large one long reads.
constexpr Index few_abreast = 8;
constexpr Index many_abreast = 64;
constexpr Index most_cached_elements = Index{1} << 20;
/// The slabs' sums are few and wide, so they take as many groups as will fill a memory sector each.
constexpr Index sums_abreast = 2;
/// In elements. A shorter run wastes most of a sector, unless its neighbours are read with it.
constexpr Index least_lone_run = 8;

/// The members of Terms in kernels/norm.cl.
constexpr Index terms_per_set = 5;

bool is_small(const Tensor &tensor) {
    return tensor.size() <= most_cached_elements;
}

Index columns_abreast(const Tensor &tensor) {
    return is_small(tensor) ? few_abreast : many_abreast;
}

Teams column_teams(const Device &device, const Tensor &tensor, Index width) {
    const Teams whole(device, {tensor.columns / width, tensor.rows, 1}, columns_abreast(tensor));
    return whole.turns() <= most_unsplit_turns ? whole : whole.spread();
}

/// Adds the rows of `partial`, from element `first`.
void add_slabs(Station &station, const Buffer &partial, Index first, Index slabs,
               const Tensor &total) {
    const Teams teams(station.device(), {total.size(), slabs, 1}, sums_abreast);
    station.launch(1, "sum_columns", teams.grid(), teams, Tensor(), partial, cl_long{first},
                   Buffer(), total);
}

/// One normalisation, forward or backward. kernels/norm.cl describes its stages and buffers.
class Stages {
public:
    /// `first` and `second` are the results for each channel.
    Stages(Station &station, const Norm &norm, bool is_backward, const Tensor &input,
           const Tensor &output, const Tensor &first, const Tensor &second)
        : station_(station), norm_(norm), is_backward_(is_backward), input_(input), output_(output),
          first_(first), second_(second), workspace_(station.device().lease_workspace()) {
        const Index extent = is_by_row() ? input.columns : norm.extent;
        const Index sets = is_by_row() ? input.rows : input.columns / extent;
        const Index size = input.size() / sets;
        const bool is_running = norm.moments == Norm::Moments::running;
        recipe_ = {.epsilon = norm.epsilon,
                   .running_rate = norm.running_rate,
                   .share = is_running ? 0 : 1 / static_cast<double>(size),
                   .sets = sets,
                   .size = size,
                   .extent = extent,
                   .slabs = 0,
                   .moments = static_cast<cl_int>(norm.moments),
                   .needs_sums = !is_running || (is_backward && !first.is_absent())};
    }

    void run() {
        const bool sums_columns = is_by_row() && !first_.is_absent();
        const Index width = widest_pack();
        // In one kernel, a pack cannot hold several sets.
        const Index unsplit_width = recipe_.extent > 1 ? width : 1;
        const Teams unsplit = teams_for(unsplit_width);
        const bool is_split = unsplit.turns() > most_unsplit_turns;
        if (is_split || sums_columns)
            settled_ = &station_.reserve(workspace_->carries, terms_per_set * recipe_.sets,
                                         station_.real_bytes());
        if (is_split && norm_.moments == Norm::Moments::running && !first_.is_absent())
            return retrace_running(width);
        if (is_split)
            sum_and_settle(width);
        else
            launch("whole_norm", unsplit_width, unsplit);
        if (sums_columns) {
            const Teams teams = column_teams(station_.device(), input_, width);
            sum_derivatives("apply_and_sum_columns", width, teams, teams.slabs());
        } else if (is_split) {
            launch("apply_norm", width, teams_for(width).with_turns(applying_turns));
        }
    }

private:
    bool is_by_row() const { return norm_.moments == Norm::Moments::of_row; }

    Index widest_pack() const {
        Index all = is_by_row() || recipe_.extent > 1 ? recipe_.extent : recipe_.sets;
        for (const Tensor &tensor : {input_, output_, norm_.scale, norm_.shift, norm_.running_mean})
            all |= tensor.offset;
        return all % 4 == 0 ? 4 : 1;
    }

    Teams teams_for(Index width) const {
        const Index extent = recipe_.extent;
        const Strips strips = extent > 1
                                  ? Strips{recipe_.sets, recipe_.size / width, extent / width}
                                  : Strips{recipe_.sets / width, recipe_.size, 1};
        return {station_.device(), strips, extent >= least_lone_run ? 1 : columns_abreast(input_),
                packs_per_turn * (is_small(input_) ? 1 : least_large_turns)};
    }

    void sum_and_settle(Index width) {
        if (recipe_.needs_sums != 0) {
            const Teams teams = teams_for(width).spread();
            recipe_.slabs = slabs_of(teams, width);
            reserve_partial((is_backward_ ? 4 : 2) * recipe_.slabs * recipe_.sets);
            launch("sum_norm", width, teams);
        }
        settle();
    }

    void settle() {
        launch("settle_norm", 1,
               {station_.device(), {recipe_.sets, recipe_.slabs, 1}, sums_abreast});
    }

    Index slabs_of(const Teams &teams, Index width) const {
        return teams.slabs() * (recipe_.extent > 1 ? width : 1);
    }

    /// Running moments give the terms before any sum is taken.
    void retrace_running(Index width) {
        settle();
        const Teams teams = teams_for(width).spread();
        sum_derivatives("apply_and_sum_channels", width, teams, slabs_of(teams, width));
    }

    /// Runs a stage of kernels/norm_derivatives.cl, and adds up its slabs.
    void sum_derivatives(std::string_view stage, Index width, const Teams &teams, Index slabs) {
        recipe_.slabs = slabs;
        const Index plane = slabs * first_.size();
        partial_ = &none_;
        if (slabs > 1)
            reserve_partial(2 * plane);
        launch(stage, width, teams);
        if (slabs > 1) {
            add_slabs(station_, *partial_, 0, slabs, first_);
            add_slabs(station_, *partial_, plane, slabs, second_);
        }
    }

    void reserve_partial(Index doubles) {
        partial_ = &station_.reserve(workspace_->partial, doubles, sizeof(double));
    }

    void launch(std::string_view stage, Index width, const Teams &teams) {
        station_.launch(width, std::string(stage) + (is_backward_ ? "_backward" : "_forward"),
                        teams.grid(), teams, recipe_, input_, output_, norm_.scale, norm_.shift,
                        norm_.running_mean, norm_.running_variance, first_, second_, *partial_,
                        *settled_);
    }

    Station &station_;
    const Norm &norm_;
    bool is_backward_;
    Tensor input_;
    Tensor output_;
    Tensor first_;
    Tensor second_;
    /// The queue is in order, so it may go back as soon as the last stage is queued.
    Device::Lease<Workspace> workspace_;
    records::Recipe recipe_{};
    Buffer none_;
    const Buffer *partial_ = &none_;
    const Buffer *settled_ = &none_;
};

} // namespace

void sum_rows(Station &station, const Tensor &source, const Tensor &total) {
    const Teams teams = column_teams(station.device(), source, 1);
    const auto sum_into = [&](const Buffer &partial) {
        station.launch(1, "sum_columns", teams.grid(), teams, source, Buffer(), cl_long{0}, partial,
                       total);
    };
    if (teams.slabs() == 1)
        return sum_into({});
    const auto workspace = station.device().lease_workspace();
    sum_into(station.reserve(workspace->partial, teams.slabs() * source.columns, sizeof(double)));
    add_slabs(station, workspace->partial.get(), 0, teams.slabs(), total);
}

void normalise(Station &station, const Norm &norm, const Tensor &input, const Tensor &output) {
    const bool has_results = norm.moments == Norm::Moments::of_batch;
    Stages(station, norm, false, input, output, has_results ? norm.batch_mean : Tensor(),
           has_results ? norm.batch_variance : Tensor())
        .run();
}

void normalise_backward(Station &station, const Norm &norm, const Tensor &input,
                        const Tensor &gradient, const Tensor &scale_gradient,
                        const Tensor &shift_gradient) {
    Stages(station, norm, true, input, gradient, scale_gradient, shift_gradient).run();
}

} // namespace markov::opencl
