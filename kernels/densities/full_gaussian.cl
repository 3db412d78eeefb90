#define TRIANGLE(side) ((side) * ((side) + 1) / 2)
#define MEANS 1
#define PIVOTS (MEANS + COLUMNS)
#define WHITENING (PIVOTS + COLUMNS)
#define PRESENCE (WHITENING + TRIANGLE(COLUMNS))
#define REGRESSION (PRESENCE + 1)
#define RESIDUAL (REGRESSION + COLUMNS * COLUMNS)
#define GAUSSIAN_STATISTICS (1 + COLUMNS + TRIANGLE(COLUMNS))

bool has_patterns(const Emission *emission) {
#ifdef COVARIATES
    return emission->form.row_stride > COLUMNS + COVARIATES;
#else
    return emission->form.row_stride > COLUMNS;
#endif
}

global const real *block_of(const Emission *emission, const Row *row, int state) {
    const long pattern = has_patterns(emission) ? (long)row->place[COLUMNS] : 0;
    return parameters_of(emission, pattern * emission->form.states + state);
}

// Some coefficients times the first `count` deviations from the means; a missing one counts as
// zero.
real project(const Emission *emission, const Row *row, global const real *block, int coefficients,
             int count) {
    real sum = 0;
    for (int b = 0; b < count; ++b) {
        const real value = centred(emission, row, b);
        sum += block[coefficients + b] * (isnan(value) ? 0 : value - block[MEANS + b]);
    }
    return sum;
}

real log_density(const Emission *emission, const Row *row, int state) {
    global const real *block = block_of(emission, row, state);
    real total = block[0];
    FOR_COLUMNS (a) {
        const real z = project(emission, row, block, WHITENING + TRIANGLE(a), a + 1);
        total -= z * z;
    }
    return isnan(total) ? MINUS_INFINITY : total; // NaN comes only from an overflow.
}

// A missing value stands at its expectation.
double about_pivot(const Emission *emission, const Row *row, global const real *block, int column) {
    const double value = exactly_centred(emission, row, column);
    if (!isnan(value))
        return value - block[PIVOTS + column];
    return block[MEANS + column] - block[PIVOTS + column] +
           project(emission, row, block, REGRESSION + column * COLUMNS, COLUMNS);
}

void accumulate(const Emission *emission, const Row *row, int state, double weight, Sums sums) {
    global const real *block = block_of(emission, row, state);
    if (has_patterns(emission) && block[PRESENCE] == 0)
        return;
    SUM(sums, 0) += weight;
    FOR_COLUMNS (a) {
        const double term = weight * about_pivot(emission, row, block, a);
        SUM(sums, 1 + a) += term;
        for (int b = 0; b <= a; ++b)
            SUM(sums, 1 + COLUMNS + TRIANGLE(a) + b) +=
                term * about_pivot(emission, row, block, b) +
                (has_patterns(emission) ? weight * block[RESIDUAL + TRIANGLE(a) + b] : 0);
    }
}
