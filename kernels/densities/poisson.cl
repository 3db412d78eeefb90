// Follows deviance.cl.

real log_density(const Emission *emission, const Row *row, int state) {
    global const real *rates = parameters_of(emission, state);
    real total = 0;
    FOR_COLUMNS (column) {
        const real count = datum(row, column);
        const real term = deviance(count, rates[2 * column], rates[2 * column + 1]);
        total -= isnan(count) ? 0 : term;
    }
    return total;
}

void accumulate(const Emission *emission, const Row *row, int state, double weight, Sums sums) {
    FOR_COLUMNS (column) {
        const double count = datum(row, column);
        SUM(sums, 2 * column) += isnan(count) ? 0 : weight;
        SUM(sums, 2 * column + 1) += isnan(count) ? 0 : weight * count;
    }
}
