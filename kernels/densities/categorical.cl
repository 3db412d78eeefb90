real log_density(const Emission *emission, const Row *row, int state) {
    const DATUM symbol = datum(row, 0);
    return isnan(symbol) ? 0 : parameters_of(emission, state)[(int)symbol];
}

void accumulate(const Emission *emission, const Row *row, int state, double weight, Sums sums) {
    const DATUM symbol = datum(row, 0);
    if (!isnan(symbol))
        SUM(sums, (int)symbol) += weight;
}
