// What every shape makes of its histories: probabilities for the caller, and the E-step's
// statistics. Each slice sums some slots into partial[statistic][slice], and the slices are
// then added in a fixed order, so no floating-point atomic is needed. The host defines AHEAD.

// Drops the padding, and converts to the caller's type.
kernel void export_rows(global const real *restrict history, const int is_filtered,
                        const int states, const int pitch, const long count, const int as_float,
                        global double *restrict output) {
    const long position = get_global_id(0);
    if (position >= count)
        return;
    const real value = history[position / states * pitch + position % states];
    const real probability = is_filtered ? to_probability(value) : value;
    if (as_float)
        ((global float *)output)[position] = probability;
    else
        output[position] = probability;
}

// The terms that are summed in `real` before they join a float64 total.
#define RUN 32

// A work-item takes 4 x 4 pairs of states. Only the logarithmic semiring reads the matrix.
kernel void count_transitions(const Form form, global const real *restrict filtered,
                              global const real *restrict ratios,
                              global const real *restrict matrix, const long slots,
                              const int slices, global double *restrict partial) {
    const long side = (form.states + 3) / 4;
    const long slice = get_global_id(0) / (side * side);
    if (slice >= slices)
        return;
    const long from = get_global_id(0) / side % side * 4;
    const long to = get_global_id(0) % side * 4;
    double totals[16] = {0};
    for (long first = slice; first < slots; first += RUN * slices) {
        real sums[16] = {0};
        const int count = min((long)RUN, (slots - first + slices - 1) / slices);
#pragma unroll 4
        for (int term = 0; term < count; ++term) {
            const long at = (first + (long)term * slices) * form.pitch;
            real left[4];
            real right[4];
            vstore4(*(global const real4 *)(filtered + at + from), 0, left);
            vstore4(*(global const real4 *)(ratios + at + to), 0, right);
#ifdef SCALED
#pragma unroll
            for (int n = 0; n < 16; ++n)
                sums[n] += left[n / 4] * right[n % 4];
#else
            for (int n = 0; n < 16; ++n) {
                const real weight = matrix[(from + n / 4) * form.pitch + to + n % 4];
                // Only the rounding of huge logarithms can take a probability's above zero.
                if (weight > ZERO)
                    sums[n] += exp(fmin(left[n / 4] + right[n % 4] + weight, 0));
            }
#endif
        }
#pragma unroll
        for (int n = 0; n < 16; ++n)
            totals[n] += sums[n];
    }
#pragma unroll
    for (int n = 0; n < 16; ++n)
        if (from + n / 4 < form.states && to + n % 4 < form.states)
            partial[((1 + from + n / 4) * form.states + to + n % 4) * slices + slice] = totals[n];
}

// What one slot gives to a state's statistics. Those beyond the last repeat it.
typedef struct {
    Row row;
    real weight;
    bool opens_sequence;
} Term;

long fetch_note(global const long *rows, long slot, long slots) {
    return as_long(early_double(as_double(rows[min(slot, slots - 1)])));
}

void fetch_term(const Emission *emission, global const real *weights, long slot, long slots,
                long note, Term *term) {
    term->row = fetch_row(emission, note >> 1, 0);
    term->weight = EARLY(weights[min(slot, slots - 1) * emission->form.pitch]);
    term->opens_sequence = note & 1;
}

// A work-item takes one state: its initial count, and its family's statistics, which begin at
// `first_statistic`.
kernel void count_emissions(EMISSION_PARAMETERS, global const real *restrict posteriors,
                            global const long *restrict rows, const long slots, const int slices,
                            const long first_statistic, global double *restrict partial) {
    const long slice = get_global_id(0) / form.states;
    if (slice >= slices)
        return;
    const int state = get_global_id(0) % form.states;
    const Emission emission = EMISSION;
    global double *target =
        partial + (first_statistic + (long)state * form.statistics) * slices + slice;
#ifdef FIXED_STATISTICS
    double sums[FIXED_STATISTICS] = {0};
#else
    const Sums sums = {target, slices};
    for (int index = 0; index < form.statistics; ++index)
        SUM(sums, index) = 0;
#endif
    double initial = 0;
    // A row takes two trips to memory, so its note is fetched two turns ahead, and its values one.
    const long stride = (long)AHEAD * slices;
    long notes[AHEAD];
    Term upcoming[AHEAD];
    UNROLLED (n, AHEAD) {
        const long slot = slice + (long)n * slices;
        fetch_term(&emission, posteriors + state, slot, slots, fetch_note(rows, slot, slots),
                   &upcoming[n]);
        notes[n] = fetch_note(rows, slot + stride, slots);
    }
    for (long first = slice; first < slots; first += stride) {
        Term terms[AHEAD];
        UNROLLED (n, AHEAD) {
            const long slot = first + stride + (long)n * slices;
            terms[n] = upcoming[n];
            fetch_term(&emission, posteriors + state, slot, slots, notes[n], &upcoming[n]);
            notes[n] = fetch_note(rows, slot + stride, slots);
        }
        UNROLLED (n, AHEAD) {
            const double weight = first + (long)n * slices < slots ? terms[n].weight : 0;
            initial += terms[n].opens_sequence ? weight : 0;
            accumulate(&emission, &terms[n].row, state, weight, sums);
        }
    }
    partial[(long)state * slices + slice] = initial;
#ifdef FIXED_STATISTICS
#pragma unroll
    for (int index = 0; index < FIXED_STATISTICS; ++index)
        target[(long)index * slices] = sums[index];
#endif
}

// `sharers` work-items, a power of two, add up the slices of each statistic.
kernel __attribute__((reqd_work_group_size(SUM_GROUP, 1, 1))) void
add_slices(global const double *restrict partial, const long count, const int slices,
           const int sharers, global double *restrict statistics) {
    local double sums[SUM_GROUP];
    const int share = get_local_id(0) % sharers;
    const long statistic = get_global_id(0) / sharers;
    double sum = 0;
    const int end = statistic < count ? slices : 0;
#pragma unroll 8
    for (int slice = share; slice < end; slice += sharers)
        sum += partial[statistic * slices + slice];
    sum = add_among(sharers, sum, sums);
    if (share == 0 && statistic < count)
        statistics[statistic] = sum;
}
