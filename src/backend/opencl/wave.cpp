#include "backend/opencl/wave.hpp"

#include <bit>

namespace markov::opencl {
namespace {

// These mirror kernels/lanes.cl.
enum LaneFlag : cl_int {
    from_guess = 1,
    from_given = 2,
    opens_sequence = 4,
    has_given_tail = 8,
    has_guessed_tail = 16
};
enum Keep : cl_int { keep_filtered = 1, keep_predicted = 2 };

struct DeviceLane {
    cl_long begin;
    cl_int length;
    cl_int lead;
    cl_int trail;
    cl_int flags;
    cl_int own_slot;
    cl_int trail_slot;
};

static_assert(sizeof(LaneResult) == 16, "the kernels write LaneResult as their Result");

constexpr Index plain_group = 128;

cl_int flags_of(const Lane &lane) {
    return (lane.start == Start::guessed ? from_guess : 0) |
           (lane.start == Start::given ? from_given : 0) |
           (lane.opens_sequence ? opens_sequence : 0) |
           (lane.finish == Finish::given ? has_given_tail : 0) |
           (lane.finish == Finish::guessed ? has_guessed_tail : 0);
}

} // namespace

Wave::Wave(const WaveSetup &setup, Index first, Index count, const Buffer &data, Index origin)
    : setup_(setup), device_(setup.device), workspace_(setup.workspace), task_(setup.sweep.task),
      lanes_(setup.sweep.lanes.subspan(first, count)),
      results_(setup.sweep.results.subspan(first, count)), data_(data), origin_(origin),
      vector_bytes_(setup.form.pitch * bytes_of(setup.program.precision)) {
    for (const Lane &lane : lanes_) {
        own_slots_ += lane.length;
        trail_slots_ += lane.trail;
        longest_lead_ = std::max<Index>(longest_lead_, lane.lead);
        longest_ = std::max<Index>(longest_, lane.length + lane.trail);
        has_records_ = has_records_ || lane.record >= 0;
        has_given_ = has_given_ || lane.start == Start::given || lane.finish == Finish::given;
    }
    if (task_ != Task::score)
        keeps_ =
            keep_filtered | (task_ == Task::smooth || task_ == Task::expect ? keep_predicted : 0);
}

void Wave::run() {
    workspace_.results.reserve(device_, std::ssize(lanes_) * Index{sizeof(LaneResult)});
    workspace_.boundaries.reserve(device_, boundary_bytes());
    reserve_histories();
    send_lanes();
    if (has_given_)
        send_boundaries();
    if (setup_.shape == KernelShape::wide)
        sweep_wide();
    else
        sweep_in_teams();
    if (task_ == Task::decode)
        launch("backtrace", setup_.matrix.in_form({Encoding::logarithm, true}));
    if (setup_.sweep.statistics != nullptr)
        count_statistics();
    receive();
    setup_.context.progress.add_work(own_slots_);
}

Index Wave::boundary_bytes() const {
    return (retraces(task_) ? 4 : 2) * std::ssize(lanes_) * vector_bytes_;
}

void Wave::reserve_histories() {
    const Index slots = own_slots_ + trail_slots_;
    if ((keeps_ & keep_filtered) != 0)
        workspace_.filtered.reserve(device_, slots * vector_bytes_);
    if ((keeps_ & keep_predicted) != 0) {
        workspace_.predicted.reserve(device_, slots * vector_bytes_);
        workspace_.posteriors.reserve(device_, own_slots_ * vector_bytes_);
    }
    if (retraces(task_))
        workspace_.rows.reserve(device_, own_slots_ * Index{sizeof(cl_long)});
}

void Wave::send_lanes() {
    const Index bytes = std::ssize(lanes_) * Index{sizeof(DeviceLane)};
    workspace_.lanes.reserve(device_, bytes);
    auto *target = workspace_.lanes.host<DeviceLane>();
    auto own_slot = cl_int{0};
    auto trail_slot = static_cast<cl_int>(own_slots_);
    for (const Lane &lane : lanes_) {
        *target++ = {lane.begin - origin_, lane.length, lane.lead, lane.trail,
                     flags_of(lane),       own_slot,    trail_slot};
        own_slot += lane.length;
        trail_slot += lane.trail;
    }
    workspace_.lanes.upload(device_, bytes);
}

template <class Wanted, class Visit>
void Wave::for_each_boundary(Boundaries::Part part, const Wanted &wanted, const Visit &visit) {
    visit_precision(setup_.program.precision, [&]<class Real>(Real) {
        const Index pitch = setup_.form.pitch;
        Real *vector = workspace_.boundaries.host<Real>() + part * std::ssize(lanes_) * pitch;
        for (const Lane &lane : lanes_) {
            if (lane.record >= 0 && wanted(lane))
                visit(vector, setup_.sweep.boundaries.at(lane.record, part));
            vector += pitch;
        }
    });
}

void Wave::send_boundaries() {
    std::memset(workspace_.boundaries.host<std::byte>(), 0, boundary_bytes());
    const auto put = [](auto *vector, std::span<double> record) {
        std::ranges::copy(record, vector);
    };
    for_each_boundary(
        Boundaries::entry, [](const Lane &lane) { return lane.start == Start::given; }, put);
    if (retraces(task_))
        for_each_boundary(
            Boundaries::tail, [](const Lane &lane) { return lane.finish == Finish::given; }, put);
    workspace_.boundaries.upload(device_, boundary_bytes());
}

template <class... More>
void Wave::launch(std::string_view name, const More &...more) {
    const Index team = setup_.shape == KernelShape::wide ? wide_group : setup_.form.pitch;
    const Index count = std::ssize(lanes_);
    const Grid grid =
        setup_.shape == KernelShape::narrow ? Grid{count, narrow_group} : Grid{count * team, team};
    device_.launch(setup_.program, name, grid, setup_.form, data_, setup_.constants,
                   workspace_.lanes.get(), static_cast<cl_int>(count), workspace_.results.get(),
                   workspace_.boundaries.get(), keeps_, workspace_.filtered.get(),
                   workspace_.predicted.get(), workspace_.posteriors.get(), workspace_.rows.get(),
                   more...);
}

void Wave::sweep_in_teams() {
    const Semiring semiring = setup_.sweep.semiring;
    launch("forward", setup_.matrix.in_form({forward_encoding(semiring)}));
    if ((keeps_ & keep_predicted) != 0)
        launch("retrace", setup_.matrix.in_form({vector_encoding(semiring), true}));
}

void Wave::sweep_wide() {
    const Semiring semiring = setup_.sweep.semiring;
    const Index count = std::ssize(lanes_);
    const Product forward(setup_.matrix, semiring, {forward_encoding(semiring)}, count);
    const Buffer &vectors = workspace_.vectors.reserve(device_, forward.bytes());
    const Buffer &products = workspace_.products.reserve(device_, forward.bytes());
    const Buffer &totals = workspace_.totals.reserve(device_, count * Index{sizeof(double)});
    for (Index step = -longest_lead_; step <= longest_; ++step) {
        launch("forward_step", vectors, products, totals, static_cast<cl_int>(step));
        if (step < longest_)
            forward.launch(vectors, products);
        pace(device_, step + longest_lead_, setup_.context.progress);
    }
    if ((keeps_ & keep_predicted) == 0)
        return;
    const Product backward(setup_.matrix, semiring, {vector_encoding(semiring), true}, count);
    for (Index step = longest_; step >= 0; --step) {
        launch("retrace_step", vectors, products, static_cast<cl_int>(step));
        if (step > 0)
            backward.launch(vectors, products);
        pace(device_, step, setup_.context.progress);
    }
}

void Wave::count_statistics() {
    constexpr Index items_per_unit = 2048;
    constexpr Index least_slots_per_slice = 64;
    const DeviceForm &form = setup_.form;
    const Index count = std::ssize(setup_.sweep.statistics->all());
    const Index bytes = count * Index{sizeof(double)};
    const Index squares = divide_up(form.states, 4) * divide_up(form.states, 4);
    const Index slices = std::max<Index>(
        1, std::min({device_.info().compute_units * items_per_unit / squares,
                     own_slots_ / least_slots_per_slice, setup_.partial_bytes / bytes}));
    const Index sharers =
        std::min(sum_group, static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(slices))));
    const Buffer &partial = workspace_.partial.reserve(device_, slices * bytes);
    workspace_.statistics.reserve(device_, bytes);
    const Buffer none;
    const Buffer &matrix = setup_.sweep.semiring == Semiring::scaled
                               ? none
                               : setup_.matrix.in_form({Encoding::logarithm});
    device_.launch(setup_.program, "count_transitions", {squares * slices, plain_group}, form,
                   workspace_.filtered.get(), workspace_.predicted.get(), matrix,
                   cl_long{own_slots_}, static_cast<cl_int>(slices), partial);
    device_.launch(setup_.program, "count_emissions", {form.states * slices, plain_group}, form,
                   data_, setup_.constants, workspace_.posteriors.get(), workspace_.rows.get(),
                   cl_long{own_slots_}, static_cast<cl_int>(slices), partial);
    device_.launch(setup_.program, "add_slices", {count * sharers, sum_group}, partial,
                   cl_long{count}, static_cast<cl_int>(slices), static_cast<cl_int>(sharers),
                   workspace_.statistics.get());
    workspace_.statistics.download(device_, bytes);
}

void Wave::fetch_rows() {
    const ArrayView &output = setup_.job.output;
    const Link link{device_, setup_.context};
    if (task_ == Task::decode)
        return download_rows(link, workspace_.rows.get(),
                             setup_.form.states <= 256 ? MARKOV_UINT8 : MARKOV_INT32, lanes_,
                             output);
    const Index count = own_slots_ * setup_.form.states;
    const Buffer &exported = workspace_.exported.reserve(device_, count * output.element_bytes());
    const bool is_filtered = task_ == Task::filter;
    device_.launch(setup_.program, "export_rows", {count, plain_group},
                   is_filtered ? workspace_.filtered.get() : workspace_.posteriors.get(),
                   cl_int{is_filtered}, setup_.form.states, setup_.form.pitch, cl_long{count},
                   cl_int{output.type() == MARKOV_FLOAT32}, exported);
    download_rows(link, exported, output.type(), lanes_, output);
}

void Wave::receive() {
    workspace_.results.download(device_, static_cast<Index>(results_.size_bytes()));
    if (has_records_)
        workspace_.boundaries.download(device_, boundary_bytes());
    if (task_ != Task::score && task_ != Task::expect)
        fetch_rows();
    device_.queue().finish();

    std::copy_n(workspace_.results.host<LaneResult>(), results_.size(), results_.begin());
    if (Statistics *statistics = setup_.sweep.statistics)
        std::transform(statistics->all().begin(), statistics->all().end(),
                       workspace_.statistics.host<double>(), statistics->all().begin(),
                       std::plus());
    const auto take = [](const auto *vector, std::span<double> record) {
        for (double &value : record)
            value = *vector++;
    };
    const auto always = [](const Lane &) { return true; };
    for_each_boundary(Boundaries::entry, always, take);
    for_each_boundary(Boundaries::exit, always, take);
    if (retraces(task_)) {
        for_each_boundary(Boundaries::head, always, take);
        for_each_boundary(
            Boundaries::tail, [](const Lane &lane) { return lane.trail > 0; }, take);
    }
}

} // namespace markov::opencl
