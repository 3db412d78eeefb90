// Follows component.cl and a Gaussian snippet, to which a state's components appear as states.
#undef log_density
#undef accumulate

enum { COMPONENT_COUNT, COMPONENT_STRIDE, LOG_WEIGHTS };

// A constant count keeps the statistics in registers.
#ifdef FIXED_STATISTICS
#define COMPONENTS (FIXED_STATISTICS / (GAUSSIAN_STATISTICS + 1))
#define FOR_COMPONENTS(component) UNROLLED (component, COMPONENTS)
#else
#define COMPONENTS ((int)emission->parameters[COMPONENT_COUNT])
#define FOR_COMPONENTS(component) for (int component = 0; component < COMPONENTS; ++component)
#endif

void enter_state(const Emission *emission, int state, Emission *parts) {
    *parts = *emission;
    parts->form.states = COMPONENTS;
    parts->form.parameter_stride = (int)emission->parameters[COMPONENT_STRIDE];
    parts->parameters = parameters_of(emission, state) + LOG_WEIGHTS + COMPONENTS;
}

real weighted_log_density(const Emission *parts, const Row *row, int component) {
    return parts->parameters[component - parts->form.states] +
           component_log_density(parts, row, component);
}

// The density is exp(peak) times the total.
void add_up_components(const Emission *emission, const Emission *parts, const Row *row, real *peak,
                       real *total) {
    *peak = MINUS_INFINITY;
    *total = 0;
    FOR_COMPONENTS(component) {
        const real term = weighted_log_density(parts, row, component);
        const real ratio = term > MINUS_INFINITY ? exp(-fabs(term - *peak)) : 0;
        *total = term > *peak ? *total * ratio + 1 : *total + ratio;
        *peak = fmax(*peak, term);
    }
}

bool is_wholly_missing(const Emission *emission, const Row *row) {
    bool result = true;
    FOR_COLUMNS (column)
        result &= isnan(datum(row, column));
    return result;
}

real log_density(const Emission *emission, const Row *row, int state) {
    Emission parts;
    enter_state(emission, state, &parts);
    real peak;
    real total;
    add_up_components(emission, &parts, row, &peak, &total);
    return is_wholly_missing(emission, row) ? 0 : peak + log(total);
}

void accumulate(const Emission *emission, const Row *row, int state, double weight, Sums sums) {
    Emission parts;
    enter_state(emission, state, &parts);
    real peak;
    real total;
    add_up_components(emission, &parts, row, &peak, &total);
    if (total == 0 || is_wholly_missing(emission, row))
        return;
    FOR_COMPONENTS(component) {
        const double share =
            weight * (exp(weighted_log_density(&parts, row, component) - peak) / total);
#ifdef FIXED_STATISTICS
        const Sums own = sums + component * GAUSSIAN_STATISTICS;
#else
        const Sums own = {&SUM(sums, component * GAUSSIAN_STATISTICS), sums.stride};
#endif
        component_accumulate(&parts, row, component, share, own);
        SUM(sums, COMPONENTS * GAUSSIAN_STATISTICS + component) += share;
    }
}
