real log_density(const Emission *emission, long row, int state) {
    return datum(emission, row, state);
}

void accumulate(const Emission *emission, long row, int state, double weight, Sums sums) {}
