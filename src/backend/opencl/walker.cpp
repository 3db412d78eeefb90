#include "backend/opencl/walker.hpp"

#include "backend/lanes/arrival_slices.hpp"
#include "backend/opencl/product.hpp"
#include "backend/opencl/transit.hpp"

#include <numeric>

namespace markov::opencl {
namespace {

/// Scattered reads are twice as fast within a part of the vector that stays in a GPU's cache. Each
/// band costs a pass over the result.
Index choose_bands(const Device &device, const Context &context, Index states) {
    constexpr Index band_bytes = Index{20} << 20;
    constexpr Index most_bands = 8;
    const Index usual =
        device.dialect().is_processor ? states : band_bytes / bytes_of(context.precision);
    const Index forced = context.tuning.band_states;
    return std::min(divide_up(states, forced > 0 ? forced : usual), most_bands);
}

template <class Values>
Buffer upload(Device &device, const Values &values) {
    return device.allocate(static_cast<Index>(values.size() * sizeof *values.data()),
                           values.data());
}

/// ArrivalSlices on a device.
struct DeviceSlices {
    template <class Real>
    DeviceSlices(Device &device, const ArrivalSlices<Real> &host)
        : states(as_int(std::ssize(host.plan.places))), size(as_int(host.plan.size())),
          sums(as_int(host.plan.sums())), crowds(host.plan.crowds()),
          first_state(as_int(host.plan.first_state())), first_jump(as_int(host.plan.first_jump())),
          places(upload(device, host.plan.places)),
          slice_starts(upload(device, host.plan.slice_starts)),
          crowd_starts(upload(device, host.plan.crowd_starts)),
          sources(upload(device, host.sources)), weights(upload(device, host.weights)),
          landings(upload(device, host.landings)) {}

    cl_int states;
    cl_long size;
    cl_int sums;
    Index crowds;
    cl_int first_state;
    cl_int first_jump;
    Buffer places;
    Buffer slice_starts;
    Buffer crowd_starts;
    Buffer sources;
    Buffer weights;
    Buffer landings;
};

template <class Real>
class DeviceWalker final : public Walker {
public:
    DeviceWalker(const std::shared_ptr<Device> &device, const Context &context,
                 const Transitions &links, const Jumps &jumps, const Copies &copies)
        : link_{*device, context}, bands_(choose_bands(*device, context, links.states())) {
        const int variant = arrival_variant(precision_of<Real>, jumps, bands_);
        slices_ = copies.get<DeviceSlices>(device, variant, [&] {
            return DeviceSlices(*device,
                                ArrivalSlices<Real>(context, links, jumps, slice_height, bands_));
        });
    }

    void load(std::span<const double> vectors) override {
        const Index room = link_.device.allowance(link_.context.tuning) / bytes_per_vector();
        batch_ = std::min(vectors.size(),
                          static_cast<std::size_t>(std::max<Index>(room, 1) * slices_->states));
        waiting_.assign(vectors.begin() + batch_, vectors.end());
        owed_steps_ = 0;
        if (!workspace_)
            workspace_ = link_.device.lease_workspace(static_cast<Index>(batch_) / slices_->states *
                                                      bytes_per_vector());
        place(vectors.first(batch_));
    }

    void advance(Index steps) override {
        walk(steps);
        owed_steps_ += steps;
    }

    double last_change() override {
        constexpr Index most_groups = 1024;
        const Index groups = std::min(divide_up(slices_->size, group()), most_groups);
        const Index bytes = groups * Index{sizeof(double)};
        std::array<double, most_groups> shares{};
        checked([&] {
            const Buffer &result = workspace_->partial.reserve(link_.device, bytes);
            launch("measure_change", groups * group(), 1, *now_, *other_, slices_->first_state,
                   slices_->first_jump, result);
            link_.device.queue().enqueueReadBuffer(result.memory(), CL_TRUE, 0, bytes,
                                                   shares.data());
        });
        return std::accumulate(shares.begin(), shares.end(), 0.0);
    }

    void retreat() override {
        std::swap(now_, other_);
        --owed_steps_;
    }

    void store(std::span<double> vectors) override {
        pick(vectors.first(batch_));
        if (waiting_.empty())
            return;
        for (std::size_t first = 0; first < waiting_.size(); first += batch_) {
            const std::size_t count = std::min(batch_, waiting_.size() - first);
            place(std::span(waiting_).subspan(first, count));
            walk(owed_steps_);
            pick(vectors.subspan(batch_ + first, count));
        }
        load(vectors);
    }

    Trace trace() const override { return {KernelShape::wide, precision_of<Real>}; }

private:
    static constexpr Index real_bytes = sizeof(Real);

    Index group() const { return link_.device.group(); }
    /// Before a step, after it, and in the caller's order.
    Index bytes_per_vector() const { return (2 * slices_->size + slices_->states) * real_bytes; }

    void place(std::span<const double> vectors) {
        count_ = std::ssize(vectors) / slices_->states;
        checked([&] {
            const Index places = count_ * slices_->size;
            now_ = &workspace_->vectors.reserve(link_.device, places * real_bytes);
            other_ = &workspace_->products.reserve(link_.device, places * real_bytes);
            link_.device.template clear<Real>(*now_, 0, places);
            const auto fill = [&](Index first, Index count, void *host) {
                std::copy_n(&vectors[first], count, static_cast<Real *>(host));
            };
            const auto scatter = [&](Index first, Index count, const Buffer &piece) {
                launch("place_states", count, 1, piece, cl_long{first}, as_int(count),
                       slices_->states, slices_->places, slices_->size, *now_);
            };
            link_.device.lease_transit()->upload(link_, std::ssize(vectors), real_bytes, fill,
                                                 scatter);
        });
    }

    void walk(Index steps) {
        const DeviceSlices &matrix = *slices_;
        checked([&] {
            for (Index step = 0; step < steps; ++step) {
                for (cl_int band = 0; band < bands_; ++band)
                    launch("add_slices", matrix.sums, count_, *now_, matrix.size, matrix.sums, band,
                           matrix.slice_starts, matrix.sources, matrix.weights, *other_);
                std::swap(now_, other_);
                if (matrix.crowds > 0)
                    launch("add_crowds", matrix.crowds * group(), count_, matrix.crowd_starts,
                           matrix.size, matrix.sums, *now_);
                if (matrix.first_jump < matrix.size)
                    launch("land_jumps", matrix.first_jump - matrix.first_state, count_,
                           matrix.landings, matrix.size, matrix.first_state, matrix.first_jump,
                           *now_);
                pace(link_.device, step, link_.context.progress);
            }
        });
    }

    void pick(std::span<double> vectors) {
        checked([&] {
            const Buffer &picked =
                workspace_->exported.reserve(link_.device, std::ssize(vectors) * real_bytes);
            launch("pick_states", slices_->states, count_, *now_, slices_->size, slices_->states,
                   slices_->places, picked);
            const auto drain = [&](Index first, Index count, void *host) {
                std::copy_n(static_cast<const Real *>(host), count, &vectors[first]);
            };
            link_.device.lease_transit()->download(link_, picked, std::ssize(vectors), real_bytes,
                                                   drain);
        });
    }

    template <class... Arguments>
    void launch(std::string_view kernel, Index items, Index rows, const Arguments &...arguments) {
        const ProgramKey program{.precision = precision_of<Real>, .is_walk = true};
        link_.device.launch(program, kernel, {items, group(), rows}, arguments...);
    }

    Link link_;
    Index bands_;
    std::shared_ptr<const DeviceSlices> slices_;
    Device::Lease<Workspace> workspace_;
    const Buffer *now_ = nullptr;
    const Buffer *other_ = nullptr;
    /// The vectors on the device.
    Index count_ = 0;
    /// The values that the device takes at once. Any beyond wait, and catch up when they are
    /// stored.
    std::size_t batch_ = 0;
    std::vector<double> waiting_;
    Index owed_steps_ = 0;
};

} // namespace

std::unique_ptr<Walker> make_walker(const std::shared_ptr<Device> &device, const Context &context,
                                    const Transitions &links, const Jumps &jumps,
                                    const Copies &copies) {
    if (context.precision == Precision::float32)
        return std::make_unique<DeviceWalker<float>>(device, context, links, jumps, copies);
    return std::make_unique<DeviceWalker<double>>(device, context, links, jumps, copies);
}

} // namespace markov::opencl
