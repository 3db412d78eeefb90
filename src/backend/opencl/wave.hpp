// Runs as many of a sweep's lanes as the device's memory holds at once.
#pragma once

#include "backend/opencl/product.hpp"
#include "backend/opencl/transfer.hpp"

namespace markov::opencl {

/// Mirrors Form in kernels/emission.cl.
struct DeviceForm {
    cl_int states;
    cl_int pitch;
    cl_int columns;
    cl_int row_stride;
    cl_int parameter_stride;
    cl_int statistics;
    cl_float reach;
};

/// What all the waves of a sweep share.
struct WaveSetup {
    Device &device;
    Workspace &workspace;
    const Context &context;
    const Job &job;
    const Sweep &sweep;
    KernelShape shape;
    ProgramKey program;
    DeviceForm form;
    const DeviceMatrix &matrix;
    /// The centres, the initial distribution and the guess as doubles, then the emission's
    /// parameters.
    const Buffer &constants;
    /// What the slices of the statistics may take.
    Index partial_bytes;
};

class Wave {
public:
    /// Takes `count` of the sweep's lanes from `first`. `data` begins at row `origin`.
    Wave(const WaveSetup &setup, Index first, Index count, const Buffer &data, Index origin);

    void run();

private:
    void send_lanes();
    void send_boundaries();
    void reserve_histories();
    void sweep_in_teams();
    void sweep_wide();
    void count_statistics();
    void fetch_rows();
    void receive();

    /// Launches a kernel that takes SWEEP_PARAMETERS and then `more`.
    template <class... More>
    void launch(std::string_view name, const More &...more);
    /// Calls visit(device elements, host elements) for a part of each lane's record that is wanted.
    template <class Wanted, class Visit>
    void for_each_boundary(Boundaries::Part part, const Wanted &wanted, const Visit &visit);
    Index boundary_bytes() const;

    const WaveSetup &setup_;
    Device &device_;
    Workspace &workspace_;
    Task task_;
    std::span<const Lane> lanes_;
    std::span<LaneResult> results_;
    const Buffer &data_;
    Index origin_;
    /// The bytes of a padded vector.
    Index vector_bytes_;
    Index own_slots_ = 0;
    Index trail_slots_ = 0;
    Index longest_lead_ = 0;
    /// The most own and trailing steps of a lane.
    Index longest_ = 0;
    bool has_records_ = false;
    bool has_given_ = false;
    cl_int keeps_ = 0;
};

} // namespace markov::opencl
