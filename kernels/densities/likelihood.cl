real log_density(const Emission *emission, long row, int state) {
    // The logarithm comes before any narrowing, which would lose the smallest likelihoods.
    return log(datum(emission, row, state) * (real)1);
}

void accumulate(const Emission *emission, long row, int state, double weight, Sums sums) {}
