// The eigenvalues of a chain's matrix, and their order.
#pragma once

#include "base/numbers.hpp"

#include <complex>
#include <vector>

namespace markov {

using Complex = std::complex<double>;

struct Eigenvalue {
    Complex value;
    /// 1 less the modulus, which keeps its digits where the modulus rounds to 1.
    double deficit = 0;
    /// False if the solver cannot vouch for it.
    bool is_found = true;

    /// The eigenvalue 1 + shift.
    static Eigenvalue from_shift(Complex shift);
};

using Eigenvalues = std::vector<Eigenvalue>;

/// Conjugates are exact, and so are the quarter turns.
Complex root_of_unity(Index turn, Index period);

/// By falling modulus, with no regard to ties.
void sort_by_modulus(Eigenvalues &values);

/// The first `count` of the values added, in the order of markov_eigenvalues(). It holds few more
/// at any time.
class Leaders {
public:
    explicit Leaders(Index count) : count_(count) {}

    void add(const Eigenvalue &value);
    /// Adds `modulus` times each root of unity.
    void add_circle(Index period, double modulus, double deficit);
    const Eigenvalues &sorted();

private:
    Index count_;
    Eigenvalues values_;
};

} // namespace markov
