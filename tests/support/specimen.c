#include "support/specimen.h"

#include "support/sparse.h"

/** How a parameter is drawn. */
typedef enum draw_kind { NORMAL, SMALL, SIZE, FREEDOM, TURN, CHANCE, SHARES, MATRIX } draw_kind;

/** A power of the values' unit that stands for its logarithm. */
enum { LOGARITHM = 9 };

typedef struct parameter_form {
    const char *name;
    /** N states, D columns, M symbols or components, R regressors, or 1. */
    const char *axes;
    draw_kind draw;
    /** Of the values' unit. */
    int power;
} parameter_form;

struct specimen_family {
    const char *name;
    const char *covariance;
    /** 0 leaves them to chance, all with the first domain. */
    int64_t columns;
    column_domain domains[SPECIMEN_COLUMNS];
    parameter_form forms[5];
};

// clang-format off
#define GAUSSIAN(kind, axes, draw) \
    {"gaussian", kind, 0, {REAL}, {{"means", "ND", NORMAL, 1}, {"covariances", axes, draw, 2}}}
#define MIXTURE(kind, axes, draw) \
    {"gaussian_mixture", kind, 0, {REAL}, \
     {{"weights", "NM", SHARES, 0}, {"means", "NMD", NORMAL, 1}, {"covariances", axes, draw, 2}}}

static const struct specimen_family families[] = {
    GAUSSIAN("full", "NDD", MATRIX), GAUSSIAN("diag", "ND", SIZE),
    GAUSSIAN("spherical", "N", SIZE), GAUSSIAN("tied", "DD", MATRIX),
    MIXTURE("full", "NMDD", MATRIX), MIXTURE("diag", "NMD", SIZE),
    MIXTURE("spherical", "NM", SIZE), MIXTURE("tied", "NDD", MATRIX),
    {"regression", "full", 2, {REAL, REAL},
     {{"intercepts", "N", NORMAL, 1}, {"coefficients", "NR", SMALL, 0},
      {"lag_coefficients", "N1", SMALL, 0}, {"variances", "N", SIZE, 2}}},
    {"regression", "tied", 3, {REAL, REAL, REAL},
     {{"intercepts", "N", NORMAL, 1}, {"coefficients", "NR", SMALL, 0},
      {"variances", "1", SIZE, 2}}},
    {"poisson", NULL, 0, {WHOLE}, {{"rates", "ND", SIZE, 0}}},
    {"categorical", NULL, 1, {SYMBOL}, {{"probabilities", "NM", SHARES, 0}}},
    {"multinomial", NULL, 3, {OUTCOME, OUTCOME, OUTCOME}, {{"probabilities", "ND", SHARES, 0}}},
    {"bernoulli", NULL, 0, {BIT}, {{"probabilities", "ND", CHANCE, 0}}},
    {"negative_binomial", NULL, 0, {WHOLE},
     {{"means", "ND", SIZE, 0}, {"dispersions", "ND", SIZE, 0}}},
    {"exponential", NULL, 0, {POSITIVE}, {{"rates", "ND", SIZE, -1}}},
    {"gamma", NULL, 0, {POSITIVE}, {{"shapes", "ND", SIZE, 0}, {"scales", "ND", SIZE, 1}}},
    {"zero_inflated_gamma", NULL, 0, {POSITIVE_OR_ZERO},
     {{"shapes", "ND", SIZE, 0}, {"scales", "ND", SIZE, 1},
      {"zero_probabilities", "ND", CHANCE, 0}}},
    {"log_normal", NULL, 0, {POSITIVE},
     {{"log_means", "ND", NORMAL, LOGARITHM}, {"log_variances", "ND", SIZE, 0}}},
    {"student_t", NULL, 0, {REAL},
     {{"locations", "ND", NORMAL, 1}, {"scales", "ND", SIZE, 1},
      {"degrees_of_freedom", "ND", FREEDOM, 0}}},
    {"von_mises", NULL, 0, {ANGLE}, {{"means", "ND", TURN, 0}, {"concentrations", "ND", SIZE, 0}}},
    {"gaussian,poisson,categorical", NULL, 3, {REAL, WHOLE, SYMBOL},
     {{"means_0", "N", NORMAL, 1}, {"variances_0", "N", SIZE, 2}, {"rates_1", "N", SIZE, 0},
      {"probabilities_2", "NM", SHARES, 0}}},
    {"likelihood", NULL, 0, {SUPPLIED}, {{0}}},
    {"log_likelihood", NULL, 0, {SUPPLIED}, {{0}}},
};
// clang-format on

column_domain domain_of(const specimen *drawn, int64_t column) {
    return drawn->family->domains[drawn->family->columns > 0 ? column : 0];
}

static parameter_form form_of(const specimen *drawn, const markov_parameter *parameter) {
    for (const parameter_form *form = drawn->family->forms; form->name; ++form) {
        if (strcmp(form->name, parameter->name) == 0) {
            return *form;
        }
    }
    const char *const chain_axes[] = {"N", "NN", "1NN"};
    return (parameter_form){parameter->name, chain_axes[parameter->values.rank - 1], SHARES, 0};
}

static double draw_entry(rng *random, draw_kind draw, bool zeros) {
    const double uniform = random_uniform(random);
    switch (draw) {
    case NORMAL:
        return 1.5 * random_normal(random);
    case SMALL:
        return uniform - 0.5;
    case FREEDOM:
        return 4 + 20 * uniform;
    case TURN:
        return 6 * uniform - 3;
    case CHANCE:
        return zeros && random_below(random, 3) == 0 ? round(uniform) : uniform;
    default:
        return 0.8 + 3 * uniform;
    }
}

static void draw_parameter(specimen *drawn, const parameter_form *form) {
    named_problem *given = &drawn->given;
    const int64_t extents['S'] = {['N'] = given->states,
                                  ['D'] = given->columns,
                                  ['M'] = SPECIMEN_SYMBOLS,
                                  ['R'] = given->columns - 1,
                                  ['1'] = 1};
    int64_t shape[MARKOV_MAX_RANK];
    int64_t rank = 0;
    int64_t width = 1;
    for (; form->axes[rank] != '\0'; ++rank) {
        width = shape[rank] = extents[(int)form->axes[rank]];
    }
    double *values = add_parameter(given, form->name, NULL, shape, rank);
    const int64_t entries = entries_in(&given->parameters[given->parameter_count - 1].values);
    const bool zeros = drawn->dynamics == WITH_ZEROS;
    for (int64_t i = 0; i < entries; ++i) {
        if (form->draw == SHARES) {
            random_distribution(&drawn->random, zeros, values + i, width);
            i += width - 1;
        } else if (form->draw == MATRIX) {
            random_covariance(&drawn->random, width, values + i);
            i += width * width - 1;
        } else {
            values[i] = draw_entry(&drawn->random, form->draw, zeros);
        }
    }
}

/** A chain with supplied likelihoods that are possible under it. */
static problem draw_chain(specimen *drawn) {
    const named_problem *given = &drawn->given;
    const recipe from = {.family =
                             strcmp(given->family, "likelihood") == 0 ? LIKELIHOOD : LOG_LIKELIHOOD,
                         .dynamics = drawn->dynamics,
                         .states = given->states,
                         .seed = (uint64_t)random_below(&drawn->random, INT32_MAX)};
    return random_problem(from, given->lengths, given->sequences);
}

static void draw_variation(specimen *drawn) {
    named_problem *given = &drawn->given;
    const int64_t states = given->states;
    const int64_t entries = states * states;
    const double *first = given->parameters[1].values.data;
    const bool chooses = drawn->kind == CHOSEN_MATRIX;
    if (chooses) {
        /* The second matrix is the first's lazy walk, so it forbids nothing that that allows. */
        given->parameter_count = 1;
        double *both = add_parameter(given, "transitions", NULL, LENGTHS(2, states, states));
        for (int64_t i = 0; i < entries; ++i) {
            both[i] = first[i];
            both[entries + i] = 0.3 * first[i] + (i % (states + 1) == 0 ? 0.7 : 0);
        }
    } else {
        double *slopes =
            add_parameter(given, "transition_slopes", NULL, LENGTHS(1, states, states));
        for (int64_t i = 0; i < entries; ++i) {
            slopes[i] = i % (states + 1) == 0 ? 0 : random_normal(&drawn->random);
        }
    }
    double *inputs = SCRATCH(double, given->rows);
    for (int64_t row = 0; row < given->rows; ++row) {
        inputs[row] =
            chooses ? (double)random_below(&drawn->random, 2) : random_normal(&drawn->random);
    }
    markov_array *covariates = SCRATCH(markov_array, 1);
    *covariates = markov_vector(inputs, MARKOV_FLOAT64, given->rows);
    given->covariates = covariates;
}

static void draw_observations(specimen *drawn) {
    const named_problem *given = &drawn->given;
    double *inputs = SCRATCH(double, (given->rows * given->columns));
    const bool has_trials = domain_of(drawn, 0) == OUTCOME;
    for (int64_t i = 0; i < given->rows * given->columns; ++i) {
        inputs[i] =
            has_trials ? (double)random_below(&drawn->random, 6) : random_normal(&drawn->random);
    }
    const markov_array trials = markov_vector(inputs, MARKOV_FLOAT64, given->rows);
    const markov_array regressors =
        markov_matrix(inputs, MARKOV_FLOAT64, given->rows, given->columns - 1);
    const bool regresses = strcmp(given->family, "regression") == 0;
    draw_values(given, (markov_sample_options){.seed = drawn->random.state,
                                               .covariates = given->covariates,
                                               .trials = has_trials ? &trials : NULL,
                                               .regressors = regresses ? &regressors : NULL});
    if (random_below(&drawn->random, 2) == 0) {
        drop_values(given);
    }
}

static specimen draw_specimen(int64_t seed, int64_t longest) {
    static const int64_t state_counts[] = {1, 2, 2, 3, 3, 4, 5, 8, 17};
    static const char *const kind_labels[] = {"dense", "sparse", "chosen", "logit"};
    specimen drawn = {.family = &families[seed % COUNT(families)], .random = {(uint64_t)seed}};
    rng *random = &drawn.random;
    drawn.kind = (transition_kind)random_below(random, TRANSITION_KIND_COUNT);
    drawn.dynamics = random_below(random, 4) == 0
                         ? WITH_ZEROS
                         : (model_dynamics)random_below(random, DYNAMICS_COUNT);
    const int64_t states = state_counts[random_below(random, COUNT(state_counts))];
    const int64_t sequences = 1 + random_below(random, 5);
    const bool supplied = domain_of(&drawn, 0) == SUPPLIED;
    const int64_t columns = supplied ? states
                            : drawn.family->columns > 0
                                ? drawn.family->columns
                                : 1 + random_below(random, SPECIMEN_COLUMNS);
    named_problem *given = &drawn.given;
    *given = new_named_problem(drawn.family->name, drawn.family->covariance, states, columns,
                               random_lengths(random->state, sequences, longest), sequences);
    const problem chain = draw_chain(&drawn);
    describe_case("seed %lld: %s %s of width %lld, %lld states, %s transitions (%s), %lld rows",
                  (long long)seed, given->covariance ? given->covariance : "plain", given->family,
                  (long long)columns, (long long)states, kind_labels[drawn.kind],
                  dynamics_label(drawn.dynamics), (long long)given->rows);
    given->parameters[0].values.data = chain.model.initial;
    given->parameters[1].values.data = chain.model.transitions;
    if (drawn.kind >= CHOSEN_MATRIX) {
        draw_variation(&drawn);
    }
    for (const parameter_form *form = drawn.family->forms; form->name; ++form) {
        draw_parameter(&drawn, form);
    }
    if (supplied) {
        given->values = chain.values;
    } else {
        draw_observations(&drawn);
    }
    return drawn;
}

void for_each_specimen(const target *on, int64_t seeds, int64_t longest, specimen_property check) {
    const char *text = getenv("MARKOV_TEST_SEEDS");
    int64_t first = 0;
    if (text && *text) {
        char *rest = NULL;
        seeds = strtoll(text, &rest, 10);
        if (strncmp(rest, "..", 2) == 0) {
            first = seeds;
            seeds = strtoll(rest + 2, &rest, 10) + 1;
        }
        assert_that(*rest == '\0' && first >= 0 && first < seeds,
                    "MARKOV_TEST_SEEDS is \"%s\", but must be a count, or a range such as 5..9",
                    text);
    }
    for (int64_t seed = first; seed < seeds; ++seed) {
        specimen drawn = draw_specimen(seed, longest);
        check(on, &drawn);
        release_scratch();
    }
}

markov_model *specimen_model(markov_engine *engine, const specimen *drawn) {
    named_problem given = drawn->given;
    if (drawn->kind == SPARSE_MATRIX) {
        const sparse_matrix matrix = compressed(
            &(hmm){.states = given.states, .transitions = given.parameters[1].values.data});
        const markov_parameter *sparse = sparse_parameters(&matrix);
        given.parameters[1] = sparse[0];
        given.parameters[given.parameter_count++] = sparse[1];
        given.parameters[given.parameter_count++] = sparse[2];
    }
    return create_named(engine, &given);
}

/** A copy of the array, renumbered along the axes marked N. */
static double *renumbered(const markov_array *array, const char *axes, const int64_t *label) {
    double *moved = SCRATCH(double, entries_in(array));
    for (int64_t from = 0; from < entries_in(array); ++from) {
        int64_t to = 0;
        int64_t stride = 1;
        for (int32_t axis = array->rank - 1; axis >= 0; stride *= array->shape[axis--]) {
            const int64_t index = from / stride % array->shape[axis];
            to += stride * (axes[axis] == 'N' ? label[index] : index);
        }
        moved[to] = ((const double *)array->data)[from];
    }
    return moved;
}

specimen relabelled(const specimen *drawn, const int64_t *label) {
    specimen other = *drawn;
    for (int64_t i = 0; i < other.given.parameter_count; ++i) {
        markov_parameter *parameter = &other.given.parameters[i];
        parameter->values.data =
            renumbered(&parameter->values, form_of(drawn, parameter).axes, label);
    }
    if (domain_of(drawn, 0) == SUPPLIED) {
        const markov_array values = named_observations(&drawn->given).values;
        other.given.values = renumbered(&values, "1N", label);
    }
    return other;
}

specimen with_model_rescaled(const specimen *drawn, double factor) {
    specimen other = *drawn;
    for (int64_t i = 0; i < other.given.parameter_count; ++i) {
        markov_array *array = &other.given.parameters[i].values;
        const int power = form_of(drawn, &other.given.parameters[i]).power;
        const double *old = array->data;
        double *values = array->data = SCRATCH(double, entries_in(array));
        for (int64_t at = 0; at < entries_in(array); ++at) {
            values[at] = power == LOGARITHM ? old[at] + log(factor) : old[at] * pow(factor, power);
        }
    }
    return other;
}

specimen with_values_rescaled(const specimen *drawn, double factor) {
    specimen other = *drawn;
    const named_problem *given = &drawn->given;
    other.given.values = SCRATCH(double, (given->rows * given->columns));
    for (int64_t i = 0; i < given->rows * given->columns; ++i) {
        const bool has_units = domain_of(drawn, i % given->columns) <= POSITIVE_OR_ZERO;
        other.given.values[i] = given->values[i] * (has_units ? factor : 1);
    }
    return other;
}
