#include "support/generate.h"

static const char *const dynamics_labels[DYNAMICS_COUNT] = {
    "sticky", "dense", "with zeros", "slow", "left-to-right", "periodic", "identity"};

const char *dynamics_label(model_dynamics dynamics) {
    return dynamics_labels[dynamics];
}

/** Reshapes the weight of a move in a random matrix. Rows are normalised afterwards. */
static double shaped_weight(const recipe *from, int64_t state, int64_t next, double weight) {
    const double stay = state == next ? 1 : 0;
    switch (from->dynamics) {
    case STICKY:
        return 0.9 * stay + 0.1 * weight;
    case SLOW:
        return 0.999 * stay + 0.001 * weight;
    case LEFT_TO_RIGHT:
        return next == state + 1 ? 0.05 : stay;
    case PERIODIC:
        return from->states == 1 || (state + next) % 2 == 1 ? weight : 0;
    case IDENTITY:
        return stay;
    default:
        return weight;
    }
}

static void draw_dynamics(const recipe *from, rng *random, const hmm *model) {
    const bool zeros = from->dynamics == WITH_ZEROS;
    const int64_t states = model->states;
    if (from->dynamics == LEFT_TO_RIGHT) {
        model->initial[0] = 1;
    } else {
        random_distribution(random, zeros, model->initial, states);
    }
    for (int64_t state = 0; state < states; ++state) {
        double *row = model->transitions + state * states;
        double total = 0;
        random_distribution(random, zeros, row, states);
        for (int64_t next = 0; next < states; ++next) {
            row[next] = shaped_weight(from, state, next, row[next]);
            total += row[next];
        }
        for (int64_t next = 0; next < states; ++next) {
            row[next] /= total;
        }
    }
}

/** Diagonal dominance makes it positive definite. */
void random_covariance(rng *random, int64_t width, double *matrix) {
    for (int64_t i = 0; i < width; ++i) {
        matrix[i * width + i] = 1 + random_uniform(random);
        for (int64_t j = 0; j < i; ++j) {
            matrix[i * width + j] = (2 * random_uniform(random) - 1) / (double)width;
            matrix[j * width + i] = matrix[i * width + j];
        }
    }
}

static void draw_emissions(const recipe *from, rng *random, const hmm *model) {
    const bool zeros = from->dynamics == WITH_ZEROS;
    const int64_t width = model->width;
    for (int64_t i = 0; i < model->states * width; ++i) {
        if (is_gaussian(model->family)) {
            model->emissions[i] = (from->signal > 0 ? from->signal : 1) * random_normal(random);
        } else if (model->family == POISSON) {
            const bool zero = zeros && random_below(random, 6) == 0;
            model->emissions[i] = zero ? 0 : 1 + 7 * random_uniform(random);
        } else if (model->family == CATEGORICAL && i % width == 0) {
            random_distribution(random, zeros, model->emissions + i, width);
        }
    }
    const bool matrices = model->family == GAUSSIAN_FULL || model->family == GAUSSIAN_TIED;
    const int64_t side = matrices ? width : 1;
    for (int64_t i = 0; i < covariance_count(model); i += side * side) {
        random_covariance(random, side, model->covariances + i);
    }
}

static double draw_count(rng *random, double rate) {
    int64_t count = 0;
    double time = -log(random_uniform(random));
    while (time < rate) {
        time -= log(random_uniform(random));
        ++count;
    }
    return (double)count;
}

static double draw_value(const recipe *from, rng *random, const hmm *model, int64_t state,
                         int64_t column) {
    const double *emissions = model->emissions + state * model->width;
    if (is_gaussian(model->family)) {
        return emissions[column] + random_normal(random);
    }
    if (model->family == POISSON) {
        return draw_count(random, emissions[column]);
    }
    if (model->family == CATEGORICAL) {
        return (double)random_choice(random, emissions, model->width);
    }
    const bool zero =
        from->dynamics == WITH_ZEROS && column != state && random_below(random, 4) == 0;
    const double likelihood = zero ? 0 : random_uniform(random) * (column == state ? 3 : 1);
    return model->family == LIKELIHOOD ? likelihood : log(likelihood);
}

static void draw_sequence(const recipe *from, rng *random, const hmm *model, int64_t length,
                          double *values) {
    const bool gaps = from->missing && !is_supplied(model->family);
    const double *next = model->initial;
    for (int64_t step = 0; step < length; ++step) {
        const int64_t state = random_choice(random, next, model->states);
        const bool row_missing = gaps && random_below(random, 8) == 0;
        for (int64_t column = 0; column < column_count(model); ++column) {
            const bool missing = row_missing || (gaps && random_below(random, 6) == 0);
            *values++ = missing ? NAN : draw_value(from, random, model, state, column);
        }
        next = model->transitions + state * model->states;
    }
}

static int64_t width_for(const recipe *from) {
    static const int64_t widths[FAMILY_COUNT] = {
        [GAUSSIAN_DIAG] = 2, [GAUSSIAN_FULL] = 3, [GAUSSIAN_SPHERICAL] = 2,
        [GAUSSIAN_TIED] = 3, [POISSON] = 2,       [CATEGORICAL] = 5};
    if (is_supplied(from->family)) {
        return from->states;
    }
    return from->width > 0 ? from->width : widths[from->family];
}

problem random_problem(recipe from, const int64_t *lengths, int64_t sequences) {
    rng random = {from.seed * 1000003 + (uint64_t)from.states};
    problem made = {.model = blank_hmm(from.family, from.states, width_for(&from))};
    draw_dynamics(&from, &random, &made.model);
    draw_emissions(&from, &random, &made.model);
    for (int64_t i = 0; i < sequences; ++i) {
        made.rows += lengths[i];
    }
    if (sequences > 1) {
        made.lengths = memcpy(SCRATCH(int64_t, sequences), lengths, sequences * sizeof *lengths);
        made.sequences = sequences;
    }
    const int64_t columns = column_count(&made.model);
    made.values = SCRATCH(double, (made.rows * columns));
    for (int64_t i = 0, row = 0; i < sequences; row += lengths[i++]) {
        draw_sequence(&from, &random, &made.model, lengths[i], made.values + row * columns);
    }
    describe_case("%s of width %lld, %s, %lld states, %lld rows in %lld sequences%s, seed %llu",
                  family_label(from.family), (long long)made.model.width,
                  dynamics_labels[from.dynamics], (long long)from.states, (long long)made.rows,
                  (long long)sequences, from.missing ? ", some missing" : "",
                  (unsigned long long)from.seed);
    return made;
}

const int64_t *random_lengths(uint64_t seed, int64_t sequences, int64_t longest) {
    rng random = {seed};
    int64_t *lengths = SCRATCH(int64_t, sequences);
    for (int64_t i = 0; i < sequences; ++i) {
        lengths[i] = i == sequences - 1 ? longest : random_below(&random, longest + 1);
    }
    return lengths;
}
