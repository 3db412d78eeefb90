#include "backend/opencl/sweeper.hpp"

#include "backend/lanes/float32.hpp"
#include "backend/opencl/wave.hpp"

namespace markov::opencl {
namespace {

/// These keep a launch short enough to cancel, and its slots within 32 bits.
constexpr Index longest_device_lane = Index{1} << 16;
constexpr Index most_wave_steps = Index{1} << 28;
/// Longer sequences have chunks so long that the host's work on each does not show.
constexpr Index most_steps_in_pieces = Index{1} << 26;
constexpr Index most_wave_lanes = Index{1} << 18;
/// Kernels find a state's parameters with an int, which must hold twice a triangle of them.
constexpr Index most_state_parameters = Index{1} << 30;
/// Some parameters are offsets among the others, which a float must hold exactly.
constexpr Index most_float32_state_parameters = Index{1} << 24;

struct DataCopy {
    Buffer buffer;
};

struct KnownCopy {
    Buffer buffer;
};

struct EmissionCopy {
    Buffer constants;
    Density density;
    Index stride;
};

template <class Real>
EmissionCopy upload_emission(Device &device, const Hmm &model, const PackedEmission &packed) {
    if (std::is_same_v<Real, float> && packed.stride > most_float32_state_parameters)
        throw Float32Unfit();
    if (packed.stride > most_state_parameters)
        fail(MARKOV_ERROR_OUT_OF_MEMORY, "a state's emission takes ", packed.stride,
             " values, but an OpenCL device reads at most ", most_state_parameters);
    std::vector<double> constants = packed.centres;
    constants.resize(model.emission->columns() + model.emission->lags());
    constants.insert(constants.end(), model.initial.begin(), model.initial.end());
    std::ranges::copy(guessed_vector(model.states()), std::back_inserter(constants));
    const std::size_t head = constants.size();
    const std::vector<Real> blocks(packed.blocks.begin(), packed.blocks.end());
    constants.resize(head + divide_up(std::ssize(blocks) * Index{sizeof(Real)}, sizeof(double)));
    std::ranges::copy(std::as_bytes(std::span(blocks)),
                      reinterpret_cast<std::byte *>(constants.data() + head));
    return {device.allocate(std::ssize(constants) * Index{sizeof(double)}, constants.data()),
            packed.density, packed.stride};
}

class DeviceSweeper final : public Sweeper {
public:
    DeviceSweeper(const std::shared_ptr<Device> &device, const Context &context, const Job &job,
                  KernelShape shape, Arithmetic arithmetic)
        : device_(*device), context_(context), job_(job), model_(job.model.value), shape_(shape),
          reach_(arithmetic.reach), matrix_{device,
                                            *model_.transitions,
                                            job.model.copies,
                                            arithmetic.precision,
                                            pitch_for(model_.states(), shape),
                                            context},
          rows_(job.data.value.with_lags(model_.emission->lags()),
                model_.emission->uses_patterns(job.data.value)),
          emission_(emission_copy<EmissionCopy>(
              job, arithmetic.precision, device, [&](const auto &packed) {
                  return visit_precision(arithmetic.precision, [&]<class Real>(Real) {
                      return upload_emission<Real>(device_, model_, packed);
                  });
              })) {
        if (model_.variation)
            variation_.emplace(device, job, shape);
        known_ = job.data.copies.get<KnownCopy>(device, 0, [&] {
            const KnownStates &known = job.data.value.known();
            return known.empty()
                       ? KnownCopy{}
                       : KnownCopy{device_.allocate(static_cast<Index>(known.packed().size_bytes()),
                                                    known.packed().data())};
        });
        const Index allowance = device_.allowance(context.tuning);
        scratch_bytes_ = std::min(allowance, ample_scratch_bytes());
        const Index rows = job.data.value.rows();
        const auto variant =
            static_cast<int>(2 * model_.emission->lags()) + (rows_.has_patterns() ? 1 : 0);
        if (rows * rows_.row_bytes() <= allowance)
            data_ = job.data.copies.get<DataCopy>(device, variant, [&] {
                DataCopy copy{device_.allocate(rows * rows_.row_bytes())};
                rows_.upload({device_, context}, copy.buffer, 0, rows);
                return copy;
            });
    }

    Geometry geometry() const override {
        // The lanes that keep one compute unit busy, and those that it runs without slowing.
        struct Occupancy {
            Index ample;
            Index free;
        };
        const Team team = team_for(matrix_.pitch, shape_, matrix_.precision, device_.group());
        const Index tiles = matrix_.pitch / tile_states;
        const Occupancy unit =
            is_processor() ? Occupancy{8, 1}
            : shape_ == KernelShape::wide
                ? Occupancy{divide_up(tile_lanes, tiles), std::max<Index>(tile_lanes / tiles, 1)}
            : team.members == 1 ? Occupancy{8 * warp, warp}
                                : Occupancy{16 * warp / team.members, 4 * warp / team.members};
        const Index units = device_.info().compute_units;
        // A lane may have a lead and a trail as long as itself.
        const Index step_bytes = 2 * slot_bytes(job_.task) + 3 * streamed_row_bytes();
        const Index longest = std::clamp<Index>(scratch_bytes_ / std::max<Index>(step_bytes, 1), 1,
                                                longest_device_lane);
        // The fewest steps of a piece with its warm-up.
        const Index piece_steps = context_.tuning.chunk_length > 0 ? 2 : 16;
        const Index piece_step_bytes =
            slot_bytes(job_.task) + streamed_row_bytes() + lane_bytes() / piece_steps;
        const Index longest_in_pieces =
            shape_ == KernelShape::wide
                ? 0
                : std::min(scratch_bytes_ / piece_step_bytes, most_steps_in_pieces);
        // Lanes are short enough that a wave holds all those that are free.
        const Index preferred = std::clamp<Index>(
            scratch_bytes_ / std::max<Index>(units * unit.free * slot_bytes(job_.task), 1), 1,
            4096);
        return {units * unit.ample, units * unit.free, preferred, longest, longest_in_pieces};
    }

    void run(const Sweep &sweep) override {
        checked([&] {
            WaveSetup setup{device_,
                            context_,
                            job_,
                            sweep,
                            sweep_program(job_, shape_, matrix_.precision, sweep.semiring,
                                          emission_->density, rows_.is_float(), device_.dialect()),
                            form(),
                            matrix_,
                            emission_->constants,
                            known_->buffer,
                            scratch_bytes_ / 8,
                            variation_ ? &*variation_ : nullptr};
            for (Index first = 0; first < std::ssize(sweep.lanes);) {
                const Extent wave = next_wave(sweep.lanes.subspan(first), sweep);
                // The wave may also be the first to read the matrix, each way.
                const auto workspace =
                    device_.lease_workspace(wave.bytes + setup.partial_bytes + 2 * matrix_.bytes());
                if (!data_)
                    rows_.upload({device_, context_},
                                 workspace->streamed.reserve(
                                     device_, (wave.end_row - wave.first_row) * rows_.row_bytes()),
                                 wave.first_row, wave.end_row);
                setup.form.origin = data_ ? 0 : wave.first_row;
                Wave(setup, *workspace, first, wave.lanes,
                     data_ ? data_->buffer : workspace->streamed.get())
                    .run();
                first += wave.lanes;
            }
        });
    }

private:
    /// Some lanes, the rows that they read, and the scratch that they take.
    struct Extent {
        Index lanes;
        Index first_row;
        Index end_row;
        Index bytes = 0;
    };

    bool is_processor() const { return device_.dialect().is_processor; }
    /// More would gain little. It follows the arithmetic in a step, since a wave has a fixed cost.
    Index ample_scratch_bytes() const {
        const Index megabytes = std::clamp<Index>(8 * model_.states() * model_.states(), 512, 8192);
        return (is_processor() ? 256 : megabytes) << 20;
    }
    Index vector_bytes() const { return matrix_.pitch * bytes_of(matrix_.precision); }
    Index lane_bytes() const { return 6 * vector_bytes() + 128; }
    Index streamed_row_bytes() const { return data_ ? 0 : rows_.row_bytes(); }

    /// The device memory that a task takes for each step that it keeps.
    Index slot_bytes(Task task) const {
        const Index exported = model_.states() * Index{sizeof(double)};
        const Index note = sizeof(cl_long);
        switch (task) {
        case Task::filter:
            return vector_bytes() + exported;
        case Task::smooth:
            return 3 * vector_bytes() + note + exported;
        case Task::decode:
            return vector_bytes() + note;
        case Task::expect:
            return 3 * vector_bytes() + note;
        default:
            return 0;
        }
    }

    /// The leading lanes that fit the scratch; at least one.
    Extent next_wave(std::span<const Lane> lanes, const Sweep &sweep) const {
        const Index per_slot = slot_bytes(sweep.task);
        const Index per_lane = lane_bytes();
        const Index per_row = streamed_row_bytes();
        Extent wave{0, lanes.front().begin, 0};
        Index slots = 0;
        Index places = 0;
        for (const Lane &lane : lanes) {
            Extent more{wave.lanes + 1, std::min(wave.first_row, lane.begin - lane.lead),
                        std::max(wave.end_row, lane.begin + lane.length + lane.trail)};
            slots += lane.length + trail_slots(lane, sweep);
            places += lane.pieces;
            more.bytes =
                slots * per_slot + places * per_lane + (more.end_row - more.first_row) * per_row;
            if (wave.lanes > 0 && (more.bytes > scratch_bytes_ || slots > most_wave_steps ||
                                   places > most_wave_lanes))
                break;
            wave = more;
        }
        return wave;
    }

    records::Form form() const {
        return {as_int(model_.states()),
                as_int(matrix_.pitch),
                as_int(model_.emission->columns() + model_.emission->lags()),
                as_int(rows_.stride()),
                as_int(emission_->stride),
                as_int(model_.emission->statistics_per_state()),
                static_cast<cl_float>(reach_),
                0,
                job_.data.value.rows()};
    }

    Device &device_;
    const Context &context_;
    const Job &job_;
    const Hmm &model_;
    KernelShape shape_;
    double reach_;
    DeviceMatrix matrix_;
    DeviceRows rows_;
    std::shared_ptr<const EmissionCopy> emission_;
    /// Null if the data is too large to stay, and is streamed a wave at a time.
    std::shared_ptr<const DataCopy> data_;
    std::shared_ptr<const KnownCopy> known_;
    Index scratch_bytes_ = 0;
    std::optional<DeviceVariation> variation_;
};

} // namespace

std::unique_ptr<Sweeper> make_sweeper(const std::shared_ptr<Device> &device, const Context &context,
                                      const Job &job, KernelShape shape, Arithmetic arithmetic) {
    const Hmm &model = job.model.value;
    const bool is_sparse = model.transitions->is_sparse();
    if ((is_sparse || device->dialect().is_processor) && model.states() > most_sparse_device_states)
        fail(MARKOV_ERROR_UNSUPPORTED, "the model has ", model.states(), " states, but OpenCL ",
             is_sparse ? "runs sparse transitions with" : "on a processor runs", " at most ",
             most_sparse_device_states, "; the cpu device runs more");
    return std::make_unique<DeviceSweeper>(device, context, job, shape, arithmetic);
}

} // namespace markov::opencl
