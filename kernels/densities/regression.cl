enum { NORMALISER, SCALE, LINE };
#define PIVOT_LINE (LINE + COLUMNS)
#define PIVOTS (PIVOT_LINE + COLUMNS)

bool is_whole(const Emission *emission, const Row *row) {
    bool result = true;
    FOR_COLUMNS (column)
        result &= !isnan(datum(row, column));
    return result;
}

real log_density(const Emission *emission, const Row *row, int state) {
    global const real *block = parameters_of(emission, state);
    real residual = centred(emission, row, 0) - block[LINE];
    FOR_COLUMNS (column)
        residual -= column > 0 ? block[LINE + column] * centred(emission, row, column) : 0;
    const real z = residual * block[SCALE];
    // In a whole row, NaN comes only from an overflow.
    return !is_whole(emission, row) ? 0 : isnan(z) ? MINUS_INFINITY : block[NORMALISER] - z * z;
}

double about_pivot(const Emission *emission, const Row *row, global const real *block,
                   double residual, int column) {
    return column == 0 ? residual : exactly_centred(emission, row, column) - block[PIVOTS + column];
}

void accumulate(const Emission *emission, const Row *row, int state, double weight, Sums sums) {
    if (weight == 0 || !is_whole(emission, row))
        return;
    global const real *block = parameters_of(emission, state);
    double residual = exactly_centred(emission, row, 0) - block[PIVOT_LINE];
    FOR_COLUMNS (column)
        residual -=
            column > 0 ? block[PIVOT_LINE + column] * exactly_centred(emission, row, column) : 0;
    SUM(sums, 0) += weight;
    FOR_COLUMNS (a) {
        const double term = weight * about_pivot(emission, row, block, residual, a);
        SUM(sums, 1 + a) += term;
        FOR_COLUMNS (b)
            if (b <= a)
                SUM(sums, 1 + COLUMNS + a * (a + 1) / 2 + b) +=
                    term * about_pivot(emission, row, block, residual, b);
    }
}
