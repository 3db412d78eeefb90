enum { MEAN, SCALE, NORMALISER, PIVOT, FIELDS };

real log_density(const Emission *emission, long row, int state) {
    real total = 0;
    for (int column = 0; column < COLUMNS; ++column) {
        global const real *field = parameters_of(emission, state) + column * FIELDS;
        const real value = centred(emission, row, column);
        const real z = (value - field[MEAN]) * field[SCALE];
        const real term = field[NORMALISER] - z * z;
        total += isnan(value) ? 0 : term;
    }
    return total;
}

void accumulate(const Emission *emission, long row, int state, double weight, Sums sums) {
    for (int column = 0; column < COLUMNS; ++column) {
        const double value = centred(emission, row, column);
        const double deviation =
            isnan(value) ? 0 : value - parameters_of(emission, state)[column * FIELDS + PIVOT];
        SUM(sums, 3 * column) += isnan(value) ? 0 : weight;
        SUM(sums, 3 * column + 1) += weight * deviation;
        SUM(sums, 3 * column + 2) += weight * deviation * deviation;
    }
}
