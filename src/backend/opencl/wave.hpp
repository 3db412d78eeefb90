// Runs as many of a sweep's lanes as the device's memory holds at once.
#pragma once

#include "backend/opencl/product.hpp"
#include "backend/opencl/records.hpp"
#include "backend/opencl/roster.hpp"
#include "backend/opencl/transfer.hpp"
#include "backend/opencl/variation.hpp"

namespace markov::opencl {

/// What all the waves of a sweep share.
struct WaveSetup {
    Device &device;
    const Context &context;
    const Job &job;
    const Sweep &sweep;
    ProgramKey program;
    records::Form form;
    const DeviceMatrix &matrix;
    /// The centres, the initial distribution and the guess as doubles, then the emission's
    /// parameters.
    const Buffer &constants;
    /// KnownStates::packed(), or empty.
    const Buffer &known;
    /// What the slices of the statistics may take.
    Index partial_bytes;
    /// If not null, takes the place of `matrix`.
    const DeviceVariation *variation;
};

class Wave {
public:
    /// Takes `count` of the sweep's lanes from `first`. `data` begins at the form's origin.
    Wave(const WaveSetup &setup, Workspace &workspace, Index first, Index count,
         const Buffer &data);

    void run();

private:
    void reserve_histories();
    void sweep_whole_lanes();
    void sweep_wide();
    void retrace_wide();
    void count_statistics();
    void count_varying(Index slices, const Buffer &partial);
    void fetch_rows();

    /// A team for each of the first `count` places.
    Grid teams(Index count) const;
    /// Calls `use` with the values of SWEEP_PARAMETERS.
    template <class Use>
    decltype(auto) with_sweep_arguments(const Use &use) const;
    /// Launches a kernel that takes SWEEP_PARAMETERS and a matrix, for all places.
    void launch(std::string_view name, MatrixForm form);
    /// Prepares a kernel that takes SWEEP_PARAMETERS, `more`, and then a turn.
    template <class... More>
    auto turns_of(std::string_view name, const More &...more);

    const WaveSetup &setup_;
    Device &device_;
    Workspace &workspace_;
    Task task_;
    Roster roster_;
    const Buffer &data_;
    cl_int keeps_ = 0;
};

} // namespace markov::opencl
