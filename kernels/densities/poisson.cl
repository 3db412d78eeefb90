// count log(count / rate) - (count - rate). Near the rate that cancels, and it is taken from the
// series of atanh in v = (count - rate) / (count + rate).
real deviance(real count, real rate, real log_rate) {
    const real gap = count - rate;
    const real v = gap / (count + rate);
    real series = 0;
#pragma unroll
    for (int term = sizeof(real) == sizeof(double) ? 16 : 7; term > 0; --term)
        series = series * (v * v) + (real)(2.0 / (2 * term + 1));
    const real near = v * (count * (v * v) * series + gap);
    const real far = count * (log(count) - log_rate) - gap;
    return count == 0 ? rate : 9 * v * v < 1 ? near : far;
}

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
