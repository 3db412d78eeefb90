real log_density(const Emission *emission, long row, int state) {
    const DATUM symbol = datum(emission, row, 0);
    return isnan(symbol) ? 0 : parameters_of(emission, state)[(int)symbol];
}

void accumulate(const Emission *emission, long row, int state, double weight, Sums sums) {
    const DATUM symbol = datum(emission, row, 0);
    if (!isnan(symbol))
        SUM(sums, (int)symbol) += weight;
}
