enum { MEAN, SCALE, NORMALISER, PIVOT, FIELDS };
#define GAUSSIAN_STATISTICS (3 * COLUMNS)

real log_density(const Emission *emission, const Row *row, int state) {
    real total = 0;
    FOR_COLUMNS (column) {
        global const real *field = parameters_of(emission, state) + column * FIELDS;
        const real value = centred(emission, row, column);
        const real z = (value - field[MEAN]) * field[SCALE];
        const real term = field[NORMALISER] - z * z;
        total += isnan(value) ? 0 : term;
    }
    return total;
}

void accumulate(const Emission *emission, const Row *row, int state, double weight, Sums sums) {
    FOR_COLUMNS (column) {
        const double value = exactly_centred(emission, row, column);
        const double pivot = parameters_of(emission, state)[column * FIELDS + PIVOT];
        const bool is_missing = isnan(datum(row, column));
        const double deviation = is_missing ? 0 : value - pivot;
        SUM(sums, 3 * column) += is_missing ? 0 : weight;
        SUM(sums, 3 * column + 1) += weight * deviation;
        SUM(sums, 3 * column + 2) += weight * deviation * deviation;
    }
}
