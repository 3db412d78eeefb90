// What each instruction set supplies. The linker would merge inline code compiled for different
// instruction sets, so this header holds only plain structs, and the files in simd/ and densities/
// use nothing of the standard library's that has a body.
//
// A *tile* holds `width` items for each state: [state][item]. Densities and statistics always work
// on tiles. The recursion works on a *frame* for each step. Across lanes a frame is a tile whose
// items are lanes; across states it is one lane's vector, and a tile's items are successive steps.
#pragma once

#include "backend/cpu/varying_kernels.hpp"
#include "backend/lanes/semiring.hpp"
#include "model/density.hpp"

#include <cstdint>

namespace markov::cpu {

/// Which way SIMD vectors lie.
enum class Across { lanes, states };

/// How a matrix is cut into panels of columns, each stored row after row.
struct Layout {
    Across across;
    /// Whether the state count is a compile-time constant.
    bool is_narrow;
    /// The elements in a SIMD vector.
    int vector;
    /// The states, padded to whole panels.
    int pitch;
    int panel_width;
    /// The rows of a panel to multiply before moving to the next, so that they stay in the cache.
    int depth;
    /// The elements from one frame to the next.
    std::int64_t frame;
};

inline constexpr int most_diagonals = 16;

/// A matrix whose transitions lie on a few diagonals, for products across states. These read up to
/// a pitch before and after their input, which must hold the semiring's zero there.
template <class Real>
struct Diagonals {
    /// 0 if the matrix is not of this kind.
    int count;
    /// For each diagonal, the row less the column.
    int offsets[most_diagonals];
    /// [vector of columns][diagonal][element]
    const Real *weights;
};

/// Takes a recursion's products over from it, unless null.
template <class Real>
struct Delegate {
    void (*multiply)(void *self, const Real *input, Real *output);
    void *self;
};

template <class Real>
struct MatrixView {
    Layout layout;
    const Real *panels;
    /// For each panel, the first row that holds a possible transition and the row after the last.
    const int *row_ranges;
    /// For the scaled forward pass: no transition is near the floor or below it. Then neither is
    /// any predicted probability, and nothing need be held above zero or guarded but the total.
    bool is_positive;
    Diagonals<Real> diagonals;
    Delegate<Real> delegate;
};

/// The product of one frame with some of a matrix's panels.
template <class Real>
using PanelProduct = void (*)(const MatrixView<Real> &matrix, const Real *input, Real *output,
                              std::int64_t first_panel, std::int64_t end_panel);

template <class Real>
struct ForwardBlock {
    MatrixView<Real> matrix;
    int steps;
    /// A frame for each step: the densities over their largest, in the semiring.
    const Real *densities;
    /// One frame: the predicted vectors, before and after.
    Real *predicted;
    /// One frame of scratch.
    Real *weighted;
    /// For each step and lane: c, or the semiring's zero if the step failed.
    Real *totals;
    /// A frame for each step, or null.
    Real *filtered_history;
    Real *predicted_history;
    /// Whether the filtered vectors are results. If not, logarithms are normalised only at the last
    /// step, and before it just kept at most zero: the factors cancel in the retrace, and in the
    /// product of the totals.
    bool filters;
};

/// Runs from the last step to the first.
template <class Real>
struct BackwardBlock {
    /// Transposed.
    MatrixView<Real> matrix;
    int steps;
    const Real *filtered_history;
    const Real *predicted_history;
    /// One frame: the ratios of the step after, before and after. A lane of zeros stays so.
    Real *ratio;
    /// One frame of scratch.
    Real *weighted;
    /// A frame for each step: gamma as plain probabilities, and the ratios that it came from.
    Real *posteriors;
    Real *ratios;
};

/// Runs from the last step to the first. States are held as Reals.
template <class Real>
struct BacktraceBlock {
    MatrixView<Real> matrix;
    int steps;
    const Real *filtered_history;
    /// For each lane, the state of the step after; or -1 if there is none.
    const Real *states;
    /// For each step and lane.
    Real *path;
};

/// Successive tiles.
struct Tiles {
    int count;
    int states;
    /// The elements from one to the next.
    std::int64_t stride;
};

template <class Real>
struct EmissionBlock {
    Tiles tiles;
    /// Laid out as Density says.
    const Real *parameters;
    std::int64_t parameter_stride;
    int columns;
    bool has_missing;
    /// For each tile, [column][item] and then a row with each item's pattern. NaN is missing.
    const Real *features;
    /// Two rows of `width` for each column, and PackedEmission::scratch_per_row for each tile.
    Real *scratch;
};

/// Null for supplied likelihoods.
template <class Real>
struct DensityKernels {
    void (*log_densities)(const EmissionBlock<Real> &block, Real *values);
    /// Adds every item, with its weights, to the emission's statistics.
    void (*accumulate)(const EmissionBlock<Real> &block, const Real *weights, double *statistics);
};

template <class Real>
struct RecursionKernels {
    /// Divides tiles of log-densities by each item's largest, and takes them into the semiring.
    /// The logarithmic one leaves them whole, with peaks of zero.
    void (*relate)(const Tiles &tiles, Real *values, Real *peaks);
    void (*forward)(const ForwardBlock<Real> &block);
    /// Gives each item's score over `count` rows of totals and peaks. It is -inf if a step failed,
    /// or if a peak or a total's logarithm is further from zero than `reach`.
    void (*score)(int count, const Real *totals, const Real *peaks, Real reach, Real *scores);
    /// Null for a narrow layout.
    PanelProduct<Real> multiply;
    /// These two are null for max-plus. Only the logarithmic semiring reads `matrix`, in C order.
    void (*backward)(const BackwardBlock<Real> &block);
    void (*count_transitions)(const Tiles &tiles, const Real *filtered, const Real *ratios,
                              const Real *matrix, double *counts);
    /// Only for max-plus across lanes, with very few states.
    void (*backtrace)(const BacktraceBlock<Real> &block);
};

/// As SparseRows, in backend/lanes/sparse_rows.hpp.
template <class Real>
struct SparseMatrix {
    std::int64_t slices;
    const std::int64_t *starts;
    const std::int32_t *columns;
    const Real *weights;
};

template <class Real>
struct SparseKernels {
    /// For a Delegate whose `self` is the transposed SparseMatrix, padded to the pitch. Its slices
    /// are one row high across lanes, and one vector high across states.
    void (*multiply)(void *self, const Real *input, Real *output);
    /// Null for max-plus. It gives a count for each entry.
    void (*count_transitions)(const Tiles &tiles, const Real *filtered, const Real *ratios,
                              const SparseMatrix<Real> &rows, double *counts);
};

template <class Real>
struct Kernels {
    /// The items in a tile: two SIMD vectors.
    int width;
    /// The wide shape keeps a part of each panel in the cache.
    Layout (*layout)(int states, Across across, bool is_narrow, bool is_wide, Semiring semiring);
    DensityKernels<Real> (*density)(Density density);
    RecursionKernels<Real> (*recursion)(Semiring semiring, const Layout &layout);
    /// Across states, these turn tiles into a frame for each item, and back.
    void (*tiles_to_frames)(const Tiles &tiles, std::int64_t frame, const Real *from, Real *to);
    void (*frames_to_tiles)(const Tiles &tiles, std::int64_t frame, const Real *from, Real *to);
    /// In place, on whole rows of a tile. They are float64 so that narrowing can come afterwards.
    void (*take_logarithms)(double *values, std::int64_t count);
    VaryingKernels<Real> (*varying)(Semiring semiring);
    SparseKernels<Real> (*sparse)(Semiring semiring, Across across);
};

struct InstructionSet {
    const char *name;
    Kernels<double> float64;
    Kernels<float> float32;
};

extern const InstructionSet baseline_kernels;
extern const InstructionSet avx2_kernels;
extern const InstructionSet avx512_kernels;

} // namespace markov::cpu
