#include "backend/opencl/swarm.hpp"

#include "backend/opencl/transit.hpp"

namespace markov::opencl {
namespace {

/// Enough to fill a large GPU, and few enough for one group to add up.
constexpr Index most_tiles = 1024;
/// A processor's OpenCL keeps a whole group's private vectors on one thread's stack. With so many
/// dimensions they take 1.5 MiB, and a stack may have only 2.
constexpr Index most_dimensions_on_processor = 256;
/// Those of a Tally that are not moments.
constexpr Index plain_sums = 3;

std::vector<double> joined(std::initializer_list<std::span<const double>> parts) {
    std::vector<double> whole;
    for (const auto part : parts)
        whole.insert(whole.end(), part.begin(), part.end());
    return whole;
}

/// kernels/swarm.cl says what each buffer holds.
class DeviceSwarm final : public Swarm {
public:
    DeviceSwarm(Device &device, const Context &context, const Dynamics &dynamics,
                const SwarmShare &share)
        : link_{device, context}, share_(share), dimensions_(dynamics.dimensions),
          is_volatility_(dynamics.sensor == Dynamics::Sensor::volatility),
          tile_(round_up(divide_up(std::max<Index>(share.count, 1), most_tiles), device.group())),
          tiles_(divide_up(share.count, tile_)),
          workspace_(device.lease_workspace(bytes_for((2 * dimensions_ + 2) * share.count))),
          start_(upload(joined({dynamics.start, dynamics.start_root}))),
          motion_(upload(joined({dynamics.drift, dynamics.noise_root, dynamics.transition}))),
          particles_(&reserve(workspace_->vectors, dimensions_ * share.count)),
          spare_(&reserve(workspace_->products, dimensions_ * share.count)),
          log_weights_(reserve(workspace_->carries, share.count)),
          quanta_(reserve(workspace_->rows, divide_up(share.count, 2))),
          ends_(reserve(workspace_->exported, divide_up(share.count, 2))),
          sums_(reserve(workspace_->partial, (plain_sums + moments()) * tiles_)) {
        workspace_->results.reserve(device, bytes_for(plain_sums + moments()));
        clear_log_weights();
    }

    Peak advance(Index step, const Sighting &sighting, double shift) override {
        if (share_.count == 0)
            return {};
        const auto found = checked([&] {
            const Buffer &seen =
                stage(joined({{&sighting.constant, 1}, sighting.values, sighting.matrix}));
            launch("move_particles", tiles_, cl_long{share_.count}, cl_long{tile_},
                   cl_ulong{share_.seed}, cl_long{share_.first}, cl_long{step},
                   step == 0 ? start_ : motion_, seen, as_int(sighting.values.size()),
                   cl_int{is_volatility_}, shift, *particles_, log_weights_, sums_);
            launch("find_peak", 1, cl_long{share_.count}, as_int(tiles_), sums_, *particles_,
                   workspace_->results.get());
            return fetch(1 + dimensions_);
        });
        return {found[0] == infinity ? not_a_number : found[0], {found.begin() + 1, found.end()}};
    }

    Tally tally(double peak, int bits, std::span<const double> pivot) override {
        const Index count = plain_sums + (pivot.empty() ? 0 : moments());
        std::vector<double> sums(count);
        if (share_.count > 0)
            checked([&] {
                const Buffer none;
                launch("tally_tiles", tiles_, cl_long{share_.count}, cl_long{tile_}, peak,
                       cl_int{bits}, pivot.empty() ? none : stage(pivot), *particles_, log_weights_,
                       *spare_, quanta_, sums_);
                launch("add_tiles", count, as_int(tiles_), sums_, workspace_->results.get());
                std::ranges::copy(fetch(count), sums.begin());
            });
        const auto products = sums.begin() + plain_sums + std::ssize(pivot);
        return {sums[0],
                sums[1],
                sums[2],
                {sums.begin() + plain_sums, products},
                {products, sums.end()}};
    }

    void resample(const Comb &comb) override {
        checked([&] {
            launch("count_copies", tiles_, cl_long{share_.count}, cl_long{tile_}, comb.all_quanta,
                   comb.density, comb.offset, sums_, quanta_, ends_);
            launch("copy_particles", divide_up(share_.count, link_.device.group()),
                   cl_long{share_.count}, ends_, *particles_, *spare_, log_weights_);
        });
        std::swap(particles_, spare_);
    }

    void read(std::span<double> particles, std::span<double> log_weights,
              std::span<double> quanta) override {
        const auto same_place = [](Index place) { return place; };
        download<double>(*particles_, particles, [this](Index place) { return host_place(place); });
        download<double>(log_weights_, log_weights, same_place);
        download<cl_uint>(quanta_, quanta, same_place);
    }

    void write(std::span<const double> particles) override {
        if (share_.count == 0)
            return;
        const auto fill = [&](Index first, Index count, void *host) {
            for (Index index = 0; index < count; ++index)
                static_cast<double *>(host)[index] = particles[host_place(first + index)];
        };
        checked([&] {
            link_.device.lease_transit()->upload(link_, std::ssize(particles), sizeof(double), fill,
                                                 *particles_);
            clear_log_weights();
        });
    }

private:
    static Index bytes_for(Index doubles) { return doubles * Index{sizeof(double)}; }
    Index moments() const { return dimensions_ + triangle(dimensions_); }
    /// The host has a row for each particle.
    Index host_place(Index place) const {
        return place % share_.count * dimensions_ + place / share_.count;
    }

    Buffer upload(const std::vector<double> &values) const {
        return link_.device.allocate(bytes_for(std::ssize(values)), values.data());
    }

    const Buffer &reserve(GrowingBuffer &buffer, Index doubles) const {
        return buffer.reserve(link_.device, bytes_for(doubles));
    }

    void clear_log_weights() const { link_.device.clear<double>(log_weights_, 0, share_.count); }

    /// A fetch() must follow, before the next.
    const Buffer &stage(std::span<const double> values) const {
        StagedBuffer &staged = workspace_->lanes;
        staged.reserve(link_.device, bytes_for(std::ssize(values)));
        std::ranges::copy(values, staged.host<double>());
        staged.upload(link_.device, bytes_for(std::ssize(values)));
        return staged.get();
    }

    /// Waits for the first results.
    std::span<const double> fetch(Index count) const {
        workspace_->results.download(link_.device, bytes_for(count));
        link_.device.queue().finish();
        return {workspace_->results.host<double>(), static_cast<std::size_t>(count)};
    }

    template <class Element, class Place>
    void download(const Buffer &source, std::span<double> target, const Place &place) const {
        if (target.empty())
            return;
        const auto drain = [&](Index first, Index count, void *host) {
            for (Index index = 0; index < count; ++index)
                target[place(first + index)] = static_cast<const Element *>(host)[index];
        };
        checked([&] {
            link_.device.lease_transit()->download(link_, source, std::ssize(target),
                                                   sizeof(Element), drain);
        });
    }

    template <class... Arguments>
    void launch(std::string_view kernel, Index groups, const Arguments &...arguments) const {
        const ProgramKey program{.swarm_dimensions = dimensions_};
        const Index group = link_.device.group();
        link_.device.launch(program, kernel, {groups * group, group}, arguments...);
    }

    Link link_;
    SwarmShare share_;
    Index dimensions_;
    bool is_volatility_;
    Index tile_;
    Index tiles_;
    Device::Lease<Workspace> workspace_;
    Buffer start_;
    Buffer motion_;
    const Buffer *particles_;
    /// It holds the weights during a tally, and the copies of a resampling.
    const Buffer *spare_;
    const Buffer &log_weights_;
    const Buffer &quanta_;
    const Buffer &ends_;
    /// It holds the peaks too.
    const Buffer &sums_;
};

} // namespace

std::unique_ptr<Swarm> make_swarm(Device &device, const Context &context, const Dynamics &dynamics,
                                  const SwarmShare &share) {
    if (device.dialect().is_processor && dynamics.dimensions > most_dimensions_on_processor)
        fail(MARKOV_ERROR_UNSUPPORTED, "the particles have ", dynamics.dimensions,
             " dimensions, but OpenCL on a processor runs at most ", most_dimensions_on_processor,
             "; the cpu device runs more");
    return std::make_unique<DeviceSwarm>(device, context, dynamics, share);
}

} // namespace markov::opencl
