// What networks and normalisations ask of a back end: matrices that stay in its memory, and a few
// operations on them.
#pragma once

#include "backend/backend.hpp"
#include "model/layers.hpp"

namespace markov {

/// Reals in a back end's memory and precision. It may outlive its Calculator, and serve any other
/// with the same Home, even on several threads if none writes it.
class Storage {
public:
    virtual ~Storage() = default;
};

/// Some rows of the caller's, from which batches are gathered. It may be shared like a Storage. It
/// may borrow the rows, which must outlive it.
class Table {
public:
    virtual ~Table() = default;
};

/// A packed matrix at any offset in a Storage. One without a Storage is *absent*. No operation is
/// given a matrix without elements.
struct Tensor {
    Storage *storage = nullptr;
    Index offset = 0;
    Index rows = 0;
    Index columns = 0;

    bool is_absent() const { return storage == nullptr; }
    Index size() const { return rows * columns; }
    Tensor row_range(Index first, Index count) const {
        return {storage, offset + first * columns, count, columns};
    }
    bool operator==(const Tensor &) const = default;
};

/// One side of a product.
struct Factor {
    Tensor tensor;
    bool is_transposed = false;

    Index rows() const { return is_transposed ? tensor.columns : tensor.rows; }
    Index columns() const { return is_transposed ? tensor.rows : tensor.columns; }
};

/// (x - mean) / sqrt(variance + epsilon) * scale + shift, over rows of channels x `extent` values.
///
/// Moments are summed in float64 about one of their own terms, and x - mean keeps the bits of the
/// mean that float32 cannot hold. So data at 1e4 +- 1 in float32, or 1e9 +- 1 in float64, is
/// normalised as well as data about 0.
struct Norm {
    enum class Moments {
        /// Layer normalisation, in which `extent` is 1.
        of_row,
        /// Each channel's, from at least two values.
        of_batch,
        /// Each channel's running ones.
        running,
    };

    Moments moments = Moments::of_row;
    Index extent = 1;
    double epsilon = 0;
    /// This and all below are 1 x channels.
    Tensor scale = {};
    Tensor shift = {};
    /// With `of_batch`, normalise() moves both, unless absent, by `running_rate` of the way to the
    /// batch's mean and unbiased variance.
    Tensor running_mean = {};
    Tensor running_variance = {};
    double running_rate = 0;
    /// With `of_batch`, normalise() writes the moments that it used to both, unless absent.
    Tensor batch_mean = {};
    Tensor batch_variance = {};
};

enum class Optimiser { sgd, momentum, adam };

/// One step for each parameter p, with gradient g and the memories m and v:
///   sgd:       p -= rate g
///   momentum:  m = momentum m + g;  p -= rate m
///   adam:      m = momentum m + (1 - momentum) g;  v = decay v + (1 - decay) g^2;
///              p -= rate m / (sqrt(v) + epsilon)
/// Adam's corrections for its start are already in `rate` and `epsilon`.
struct Descent {
    Optimiser optimiser = Optimiser::sgd;
    double rate = 0;
    double momentum = 0;
    double decay = 0;
    double epsilon = 0;
    /// m and v, absent where they are not used.
    Tensor mean = {};
    Tensor mean_square = {};
};

/// Tells apart the copies that Calculators can share, as Copies::get() takes it.
struct Home {
    std::shared_ptr<const void> owner;
    int variant = 0;
};

/// Serves one call on one thread, and must not outlive its context. Operations take effect in
/// order, but may return before they have run. A NaN among their arguments reaches their results.
class Calculator {
public:
    virtual ~Calculator() = default;

    virtual Precision precision() const = 0;
    virtual Home home() const = 0;

    /// The contents are undefined. Too much is MARKOV_ERROR_OUT_OF_MEMORY.
    virtual std::unique_ptr<Storage> allocate(Index count) = 0;
    virtual void clear(const Tensor &target) = 0;
    /// These two pair the elements in C order, whatever the array's rank, strides and type, and
    /// have finished with the array when they return. read() takes an array of reals.
    virtual void write(const ArrayView &source, const Tensor &target) = 0;
    virtual void read(const Tensor &source, const ArrayView &target) = 0;
    /// Waits until all operations have run.
    virtual void finish() = 0;

    /// Holds `count` rows of a matrix of any type, from row `first`.
    virtual std::unique_ptr<Table> hold(const ArrayView &rows, Index first, Index count) = 0;
    /// Replaces the list of row numbers that gather() reads, and has finished with it on return.
    virtual void set_picks(std::span<const Index> picks) = 0;
    /// Row i of `target` becomes the table's row picks[first_pick + i], counted from its own first.
    virtual void gather(const Table &table, Index first_pick, const Tensor &target) = 0;

    /// result = left right + addend. The addend is absent, or `result` itself, or one row that is
    /// added to each. The factors share no element with the result.
    virtual void multiply(const Factor &left, const Factor &right, const Tensor &addend,
                          const Tensor &result) = 0;
    /// `total`, one row, becomes the sum of the rows, taken in float64.
    virtual void sum_rows(const Tensor &source, const Tensor &total) = 0;

    /// Here and in normalise(), `output` may be `input`.
    virtual void activate(const Activation &activation, const Tensor &input,
                          const Tensor &output) = 0;
    /// Turns derivatives by the output into those by the input, in place. At an output of 0, a
    /// rectifier has its slope.
    virtual void activate_backward(const Activation &activation, const Tensor &output,
                                   const Tensor &gradient) = 0;

    virtual void normalise(const Norm &norm, const Tensor &input, const Tensor &output) = 0;
    /// Turns `gradient` in place likewise, taking the moments afresh and writing nothing of
    /// `norm`. The last two are both absent, or both receive their derivatives.
    virtual void normalise_backward(const Norm &norm, const Tensor &input, const Tensor &gradient,
                                    const Tensor &scale_gradient, const Tensor &shift_gradient) = 0;

    /// Writes `weight` times each row's loss to `losses`, one column, and the derivatives of that
    /// by the outputs to `gradient`. Both are 0 for a row whose first target is NaN.
    ///   cross_entropy: -sum(t log softmax(y)), where a t of 0 adds nothing. One column of targets
    ///                  holds classes, and a negative one counts as NaN. There are 2 or more
    ///                  outputs.
    ///   squared_error: mean((y - t)^2).
    virtual void compare(Loss loss, const Tensor &outputs, const Tensor &targets, double weight,
                         const Tensor &losses, const Tensor &gradient) = 0;

    virtual void descend(const Descent &descent, const Tensor &gradient,
                         const Tensor &parameters) = 0;
};

} // namespace markov
