real log_density(const Emission *emission, const Row *row, int state) {
    return datum(row, 0);
}

void accumulate(const Emission *emission, const Row *row, int state, double weight, Sums sums) {}
