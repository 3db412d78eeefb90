// Products, backtraces and counts for transitions that vary in time, in float64 and across lanes.
// Each lane has a matrix of its own, which is worked out a row at a time and never stored whole.
#pragma once

#include "backend/cpu/simd/semirings.hpp"

namespace markov::cpu::HWY_NAMESPACE::varying {

using V = Vector<double>;
/// The elements in a row of a tile, and in each of its two vectors.
constexpr Offset whole = width<double>;
constexpr Offset half = lanes<double>;

/// Gathers a tile of the covariates that govern the transitions out of a step.
inline void gather_inputs(const VaryingLanes &of, Offset step, double *inputs) {
    for (Offset w = 0; w < whole; ++w) {
        const Offset row = HWY_MIN(of.first[w] + step, of.last[w]) + 1;
        for (Offset c = 0; c < of.covariates; ++c)
            inputs[c * whole + w] = of.inputs[row * of.covariates + c];
    }
}

inline void choose_row(const VaryingLanes &of, const double *inputs, Offset from, double *row) {
    for (Offset w = 0; w < whole; ++w) {
        const double *chosen =
            of.logarithms + (static_cast<Offset>(inputs[w]) * of.states + from) * of.states;
        for (Offset to = 0; to < of.states; ++to)
            row[to * whole + w] = chosen[to];
    }
}

/// Leaves the logits less their largest.
inline void logit_row(const VaryingLanes &of, const double *inputs, Offset from, double *row) {
    for (Offset v = 0; v < whole; v += half) {
        V largest = MaxPlus<double>::zero();
        for (Offset to = 0; to < of.states; ++to) {
            V logit = splat(of.logarithms[from * of.states + to]);
            for (Offset c = 0; c < of.covariates; ++c)
                logit = hn::MulAdd(splat(of.slopes[(c * of.states + from) * of.states + to]),
                                   load(inputs + c * whole + v) - splat(of.centres[c]), logit);
            store(logit, row + to * whole + v);
            largest = hn::Max(largest, logit);
        }
        for (Offset at = v; at < of.states * whole; at += whole)
            store(load(row + at) - largest, row + at);
    }
}

/// Fills a tile with the transitions out of `from`, in the semiring. A scaled one that is possible
/// is held at about `tiny` over the states or above, so its product with a held value and the gain
/// does not underflow.
template <class S>
void weigh_row(const VaryingLanes &of, const double *inputs, Offset from, double *row) {
    const bool is_logit = of.slopes != nullptr;
    is_logit ? logit_row(of, inputs, from, row) : choose_row(of, inputs, from, row);
    if (S::kind != Semiring::scaled && !is_logit)
        return;
    const Offset end = of.states * whole;
    V totals[] = {splat(0.0), splat(0.0)};
    for (Offset at = 0; at < end; at += whole) {
        V shares[] = {load(row + at), load(row + at + half)};
        Scaled<double>::from_logarithms(shares);
        for (int v = 0; v < 2; ++v) {
            totals[v] += shares[v];
            if constexpr (S::kind == Semiring::scaled)
                store(shares[v], row + at + v * half);
        }
    }
    for (int v = 0; v < 2 && is_logit; ++v) {
        const V factor = S::inverse(S::from_probability(totals[v]));
        for (Offset at = v * half; at < end; at += whole)
            store(S::times(load(row + at), factor), row + at);
    }
}

/// A sum in the semiring that takes its terms one at a time. That of logarithms is the largest term
/// so far, and the terms' shares of it.
template <class S>
struct RunningSum {
    V value = S::zero();
    V shares = splat(0.0);

    HWY_INLINE void add(V term) {
        if constexpr (S::kind == Semiring::logarithmic) {
            const V lesser =
                sparse_exp<double>(hn::Min(term, value) - finite<double>(hn::Max(term, value)));
            shares = hn::IfThenElse(term > value, hn::MulAdd(shares, lesser, splat(1.0)),
                                    shares + lesser);
        }
        value = S::plus(value, term);
    }

    HWY_INLINE V total() const {
        return S::kind == Semiring::logarithmic ? value + log_of<double>(shares) : value;
    }
};

template <class S>
void forward(void *lanes, const double *input, double *output) {
    VaryingLanes &of = *static_cast<VaryingLanes *>(lanes);
    double *inputs = of.scratch;
    double *row = inputs + of.covariates * whole;
    double *shares = row + of.states * whole;
    const Offset end = of.states * whole;
    gather_inputs(of, of.step++, inputs);
    for (Offset at = 0; at < of.pitch * whole; at += half)
        store(S::zero(), output + at);
    for (Offset at = 0; at < end; at += half)
        store(splat(0.0), shares + at);
    const V gain = splat(S::kind == Semiring::scaled ? ScaledLimits<double>::gain : 0.0);
    for (Offset from = 0; from < of.states; ++from) {
        weigh_row<S>(of, inputs, from, row);
        for (Offset at = 0; at < end; at += half) {
            RunningSum<S> sum{load(output + at), load(shares + at)};
            sum.add(
                S::times(S::times(load(input + from * whole + at % whole), gain), load(row + at)));
            store(from + 1 < of.states ? sum.value : sum.total(), output + at);
            store(sum.shares, shares + at);
        }
    }
}

template <class S>
void backward(void *lanes, const double *input, double *output) {
    VaryingLanes &of = *static_cast<VaryingLanes *>(lanes);
    double *inputs = of.scratch;
    double *row = inputs + of.covariates * whole;
    gather_inputs(of, of.step--, inputs);
    for (Offset from = 0; from < of.states; ++from) {
        weigh_row<S>(of, inputs, from, row);
        for (Offset v = 0; v < whole; v += half) {
            RunningSum<S> sum;
            for (Offset at = v; at < of.states * whole; at += whole)
                sum.add(S::times(load(row + at), load(input + at)));
            store(sum.total(), output + from * whole + v);
        }
    }
    for (Offset at = of.states * whole; at < of.pitch * whole; at += half)
        store(S::zero(), output + at);
}

inline void backtrace(const VaryingLanes &of, const BacktraceBlock<double> &block) {
    double *inputs = of.scratch;
    double *row = inputs + of.covariates * whole;
    const double *states = block.states;
    for (Offset step = block.steps - 1; step >= 0; --step) {
        const double *values = block.filtered_history + step * block.matrix.layout.frame;
        gather_inputs(of, step, inputs);
        V best[] = {MaxPlus<double>::zero(), MaxPlus<double>::zero()};
        V choices[] = {splat(0.0), splat(0.0)};
        for (Offset from = 0; from < of.states; ++from) {
            weigh_row<MaxPlus<double>>(of, inputs, from, row);
            for (int v = 0; v < 2; ++v) {
                V arrival = splat(0.0);
                for (Offset to = 0; to < of.states; ++to)
                    arrival =
                        hn::IfThenElse(load(states + v * half) == splat(static_cast<double>(to)),
                                       load(row + to * whole + v * half), arrival);
                const V score = load(values + from * whole + v * half) + arrival;
                choices[v] =
                    hn::IfThenElse(score > best[v], splat(static_cast<double>(from)), choices[v]);
                best[v] = hn::Max(best[v], score);
            }
        }
        for (int v = 0; v < 2; ++v)
            store(choices[v], block.path + step * whole + v * half);
        states = block.path + step * whole;
    }
}

/// Turns a tile of transitions into `moves`, the expected ones, and then into their probabilities
/// times that of the state that they leave.
template <class S>
void expect_moves(Offset states, const double *leaving, const double *ratios, double *row,
                  double *moves) {
    for (Offset v = 0; v < whole; v += half) {
        V weight = splat(0.0);
        for (Offset at = v; at < states * whole; at += whole) {
            V move = S::times(S::times(load(ratios + at), load(row + at)), load(leaving + v));
            // Only the rounding of huge logarithms can take a probability's above zero.
            if constexpr (S::kind == Semiring::logarithmic)
                move = S::to_probability(hn::Min(move, splat(0.0)));
            store(move, moves + at);
            weight += move;
        }
        for (Offset at = v; at < states * whole; at += whole)
            store(weight * S::to_probability(load(row + at)), row + at);
    }
}

template <class S>
void count(const VaryingLanes &of, const Tiles &tiles, const double *filtered, const double *ratios,
           double *transitions, double *statistics) {
    // Each step has its inputs, its terms z, its moves and their probabilities.
    const Offset stride = 2 * (of.states + of.covariates + 1) * whole;
    const Offset end = tiles.count * stride;
    double *inputs = of.scratch;
    double *terms = inputs + of.covariates * whole;
    double *moves = terms + (of.covariates + 1) * whole;
    double *rows = moves + of.states * whole;
    for (Offset at = 0; at < end; at += stride) {
        gather_inputs(of, at / stride, inputs + at);
        for (Offset w = 0; w < whole; ++w) {
            terms[at + w] = 1;
            for (Offset c = 0; c < of.covariates; ++c)
                terms[at + (c + 1) * whole + w] =
                    (inputs[at + c * whole + w] - of.standards[2 * c]) * of.standards[2 * c + 1];
        }
    }
    const auto moment = [&](const double *weights, Offset a, Offset b) HWY_ATTR {
        V sum = splat(0.0);
        for (Offset first = 0; first < end; first += stride)
            for (Offset at = first; at < first + whole; at += half)
                sum = hn::MulAdd(load(weights + at) * load(terms + at + a * whole),
                                 load(terms + at + b * whole), sum);
        return sum_of<double>(sum);
    };
    const Offset pairs = Offset{of.states} * of.states;
    for (Offset from = 0; from < of.states; ++from) {
        for (Offset tile = 0, at = 0; tile < tiles.count; ++tile, at += stride) {
            weigh_row<S>(of, inputs + at, from, rows + at);
            expect_moves<S>(of.states, filtered + tile * tiles.stride + from * whole,
                            ratios + tile * tiles.stride, rows + at, moves + at);
        }
        for (Offset to = 0, pair = from * of.states; to < of.states; ++to, ++pair) {
            transitions[pair] += moment(moves + to * whole, 0, 0);
            if (of.slopes == nullptr) {
                for (Offset first = 0; first < end; first += stride)
                    for (Offset at = first; at < first + whole; ++at)
                        statistics[static_cast<Offset>(inputs[at]) * pairs + pair] +=
                            moves[at + to * whole];
                continue;
            }
            for (Offset a = 1; a <= of.covariates; ++a)
                *statistics++ += moment(moves + to * whole, a, 0);
            for (Offset a = 0; a <= of.covariates; ++a)
                for (Offset b = 0; b <= a; ++b)
                    *statistics++ += moment(rows + to * whole, a, b);
        }
    }
}

template <class S>
constexpr VaryingKernels<double> summing{forward<S>, backward<S>, nullptr, count<S>};

/// There are none for float32, whose bounds rest on how fast one matrix forgets.
template <class Real>
VaryingKernels<Real> kernels([[maybe_unused]] Semiring semiring) {
    if constexpr (sizeof(Real) != sizeof(double))
        return {};
    else if (semiring == Semiring::max_plus)
        return {forward<MaxPlus<double>>, nullptr, backtrace, nullptr};
    else
        return semiring == Semiring::scaled ? summing<Scaled<double>>
                                            : summing<Logarithmic<double>>;
}

} // namespace markov::cpu::HWY_NAMESPACE::varying
