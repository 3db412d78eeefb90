real log_density(const Emission *emission, const Row *row, int state) {
    // The logarithm comes before any narrowing, which would lose the smallest likelihoods.
    return log(datum(row, 0) * (real)1);
}

void accumulate(const Emission *emission, const Row *row, int state, double weight, Sums sums) {}
