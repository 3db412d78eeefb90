// Follows deviance.cl. Each count is Poisson, with its share of the row's trials as the rate.

// The row's trials, and the state's probability of the columns that it has.
void add_up_observed(const Emission *emission, const Row *row, int state, real *trials,
                     real *mass) {
    global const real *shares = parameters_of(emission, state);
    bool is_whole = true;
    *trials = *mass = 0;
    FOR_COLUMNS (column) {
        const real count = datum(row, column);
        *trials += isnan(count) ? 0 : count;
        *mass += isnan(count) ? 0 : shares[2 * column];
        is_whole &= !isnan(count);
    }
    *mass = is_whole ? 1 : *mass;
}

real log_density(const Emission *emission, const Row *row, int state) {
    global const real *shares = parameters_of(emission, state);
    real trials;
    real mass;
    add_up_observed(emission, row, state, &trials, &mass);
    const real inverse = isnormal(mass) ? 1 / mass : 1;
    const real log_scale = log(trials) + log(inverse);
    real total = 0;
    FOR_COLUMNS (column) {
        const real count = datum(row, column);
        const real term = deviance(count, trials * (shares[2 * column] * inverse),
                                   log_scale + shares[2 * column + 1]);
        total -= isnan(count) ? 0 : term;
    }
    return total;
}

void accumulate(const Emission *emission, const Row *row, int state, double weight, Sums sums) {
    real trials;
    real mass;
    add_up_observed(emission, row, state, &trials, &mass);
    const double scale = trials / fmax((double)mass, 1e-100);
    FOR_COLUMNS (column) {
        const double count = datum(row, column);
        SUM(sums, column) +=
            weight * (isnan(count) ? scale * parameters_of(emission, state)[2 * column] : count);
    }
}
