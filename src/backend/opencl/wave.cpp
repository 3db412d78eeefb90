#include "backend/opencl/wave.hpp"

#include <bit>

namespace markov::opencl {

Wave::Wave(const WaveSetup &setup, Workspace &workspace, Index first, Index count,
           const Buffer &data)
    : setup_(setup), device_(setup.device), workspace_(workspace), task_(setup.sweep.task),
      roster_(device_, workspace_, setup.sweep, first, count, setup.program, setup.form.pitch),
      data_(data) {
    if (task_ != Task::score)
        keeps_ = records::KEEP_FILTERED |
                 (task_ == Task::smooth || task_ == Task::expect ? records::KEEP_PREDICTED : 0);
}

void Wave::run() {
    reserve_histories();
    roster_.send(setup_.form.origin);
    if (setup_.program.is_wide())
        sweep_wide();
    else
        sweep_whole_lanes();
    if (task_ == Task::decode)
        launch(setup_.matrix.transitions.is_sparse() ? "backtrace_sparse" : "backtrace",
               {Encoding::logarithm, true});
    Statistics *const statistics = setup_.sweep.statistics;
    if (statistics != nullptr)
        count_statistics();
    roster_.fetch(setup_.form.states);
    if (task_ != Task::score && task_ != Task::expect)
        fetch_rows();
    device_.queue().finish();

    roster_.deliver();
    if (statistics != nullptr)
        std::transform(statistics->all().begin(), statistics->all().end(),
                       workspace_.statistics.host<double>(), statistics->all().begin(),
                       std::plus());
    setup_.context.progress.add_work(roster_.own_slots());
}

void Wave::reserve_histories() {
    const Index vector_bytes = setup_.form.pitch * bytes_of(setup_.program.precision);
    if ((keeps_ & records::KEEP_FILTERED) != 0)
        workspace_.filtered.reserve(device_, roster_.slots() * vector_bytes);
    if ((keeps_ & records::KEEP_PREDICTED) != 0) {
        workspace_.predicted.reserve(device_, roster_.slots() * vector_bytes);
        workspace_.posteriors.reserve(device_, roster_.own_slots() * vector_bytes);
    }
    if (retraces(task_))
        workspace_.rows.reserve(device_, roster_.own_slots() * Index{sizeof(cl_long)});
}

Grid Wave::teams(Index count) const {
    return {count * setup_.program.team.members, setup_.program.team.group()};
}

// Each buffer makes a launch slower, so those that the task does not use are left out.
template <class Use>
decltype(auto) Wave::with_sweep_arguments(const Use &use) const {
    const Buffer none;
    const bool smooths = (keeps_ & records::KEEP_PREDICTED) != 0;
    return use(setup_.form, data_, setup_.constants, workspace_.lanes.get(),
               as_int(roster_.places()), workspace_.results.get(), workspace_.boundaries.get(),
               keeps_, keeps_ != 0 ? workspace_.filtered.get() : none,
               smooths ? workspace_.predicted.get() : none,
               smooths ? workspace_.posteriors.get() : none,
               retraces(task_) ? workspace_.rows.get() : none, setup_.known);
}

void Wave::launch(std::string_view name, MatrixForm form) {
    const Buffer &matrix =
        setup_.variation != nullptr ? setup_.variation->matrix() : setup_.matrix.in_form(form);
    with_sweep_arguments([&](const auto &...arguments) {
        device_.launch(setup_.program, name, teams(roster_.places()), arguments..., matrix);
    });
}

template <class... More>
auto Wave::turns_of(std::string_view name, const More &...more) {
    return with_sweep_arguments([&](const auto &...arguments) {
        constexpr cl_uint last = sizeof...(arguments) + sizeof...(More);
        Kernel kernel = device_.bind(setup_.program, name, arguments..., more...);
        return [this, kernel = std::move(kernel)](cl_int turn, const Grid &grid) mutable {
            kernel.handle.setArg(cl_uint{last}, turn);
            device_.enqueue(kernel, grid);
            pace(device_, turn, setup_.context.progress);
        };
    });
}

void Wave::sweep_whole_lanes() {
    const Semiring semiring = setup_.sweep.semiring;
    launch("forward", {forward_encoding(semiring)});
    if ((keeps_ & records::KEEP_PREDICTED) != 0)
        launch("retrace", {vector_encoding(semiring), true});
}

void Wave::sweep_wide() {
    const Semiring semiring = setup_.sweep.semiring;
    Index running = roster_.places();
    const Product product(setup_.matrix, semiring, {forward_encoding(semiring)}, running);
    const bool is_fused = product.is_untiled() && setup_.program.may_fuse();
    const Buffer &vectors = workspace_.vectors.reserve(device_, product.bytes());
    const Buffer &products =
        workspace_.products.reserve(device_, (is_fused ? 2 : 1) * product.bytes());
    const Buffer &carries = workspace_.carries.reserve(device_, 2 * running * records::CARRY_BYTES);
    const Index group = setup_.program.team.members;
    auto take = is_fused ? turns_of("forward_turn_and_product", carries, products, product.matrix())
                         : turns_of("forward_turn", carries, products, vectors);
    for (cl_int turn = 0; running > 0; ++turn) {
        take(turn, is_fused ? Grid{setup_.form.pitch / fused_states * group, group, running}
                            : teams(running));
        while (running > 0 && steps_of(roster_.ranked(running - 1)) == turn)
            --running;
        if (!is_fused && running > 0)
            product.launch(vectors, products, running);
    }
    if ((keeps_ & records::KEEP_PREDICTED) != 0)
        retrace_wide();
}

void Wave::retrace_wide() {
    const Semiring semiring = setup_.sweep.semiring;
    Index running = roster_.places();
    const Product product(setup_.matrix, semiring, {vector_encoding(semiring), true}, running);
    const Buffer &vectors = workspace_.vectors.get();
    const Buffer &products = workspace_.products.get();
    const auto steps_back = [](const Lane &lane) { return lane.length + lane.trail; };
    auto take = turns_of("retrace_turn", products, vectors);
    for (cl_int turn = 0; running > 0; ++turn) {
        take(turn, teams(running));
        while (running > 0 && steps_back(roster_.ranked(running - 1)) <= turn)
            --running;
        if (running > 0)
            product.launch(vectors, products, running);
    }
}

void Wave::count_statistics() {
    constexpr Index items_per_unit = 2048;
    constexpr Index least_slots_per_slice = 64;
    const records::Form &form = setup_.form;
    const Index count = std::ssize(setup_.sweep.statistics->all());
    const Index bytes = count * Index{sizeof(double)};
    const Transitions &transitions = setup_.matrix.transitions;
    const bool is_sparse = transitions.is_sparse();
    // What one work-item counts: 4 x 4 pairs of states, or one sparse entry.
    const Index squares =
        is_sparse ? transitions.entries() : divide_up(form.states, 4) * divide_up(form.states, 4);
    const Index slices = std::max<Index>(
        1, std::min({device_.info().compute_units * items_per_unit / squares,
                     roster_.own_slots() / least_slots_per_slice, setup_.partial_bytes / bytes}));
    const Index sharers = std::min(
        device_.group(), static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(slices))));
    const Buffer &partial = workspace_.partial.reserve(device_, slices * bytes);
    workspace_.statistics.reserve(device_, bytes);
    const Buffer none;
    const Buffer &matrix = setup_.sweep.semiring == Semiring::scaled && !is_sparse
                               ? none
                               : setup_.matrix.in_form({vector_encoding(setup_.sweep.semiring)});
    if (setup_.variation != nullptr)
        count_varying(slices, partial);
    else
        device_.launch(setup_.program, is_sparse ? "count_sparse_transitions" : "count_transitions",
                       {squares * slices}, form, workspace_.filtered.get(),
                       workspace_.predicted.get(), matrix, cl_long{roster_.own_slots()},
                       as_int(slices), partial);
    device_.launch(setup_.program, "count_emissions", {form.states * slices}, form, data_,
                   setup_.constants, workspace_.posteriors.get(), workspace_.rows.get(),
                   cl_long{roster_.own_slots()}, as_int(slices),
                   cl_long{form.states + transitions.entries()}, partial);
    device_.launch(setup_.program, "add_slices", {count * sharers, device_.group()}, partial,
                   cl_long{count}, as_int(slices), as_int(sharers), workspace_.statistics.get());
    workspace_.statistics.download(device_, bytes);
}

void Wave::count_varying(Index slices, const Buffer &partial) {
    Statistics &statistics = *setup_.sweep.statistics;
    const Index per_pair = setup_.job.model.value.variation->statistics_per_pair();
    device_.launch(setup_.program, "count_varying", {setup_.form.states * slices}, setup_.form,
                   data_, setup_.constants, workspace_.filtered.get(), workspace_.predicted.get(),
                   workspace_.rows.get(), setup_.variation->matrix(), setup_.variation->standards(),
                   cl_long{statistics.variation().data() - statistics.all().data()},
                   as_int(per_pair), cl_long{roster_.own_slots()}, as_int(slices), partial);
}

void Wave::fetch_rows() {
    const ArrayView &output = setup_.job.output;
    const Link link{device_, setup_.context};
    if (task_ == Task::decode)
        return download_rows(link, workspace_.rows.get(),
                             setup_.form.states <= 256 ? MARKOV_UINT8 : MARKOV_INT32,
                             roster_.lanes(), output);
    const Index count = roster_.own_slots() * setup_.form.states;
    const Buffer &exported = workspace_.exported.reserve(device_, count * output.element_bytes());
    const bool is_filtered = task_ == Task::filter;
    device_.launch(setup_.program, "export_rows", {count},
                   is_filtered ? workspace_.filtered.get() : workspace_.posteriors.get(),
                   cl_int{is_filtered}, setup_.form.states, setup_.form.pitch, cl_long{count},
                   cl_int{output.type() == MARKOV_FLOAT32}, exported);
    download_rows(link, exported, output.type(), roster_.lanes(), output);
}

} // namespace markov::opencl
