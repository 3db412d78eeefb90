/* Summed or integrated over all that some cells could hold, a model's probabilities give what it
 * says with those cells missing. That is 1 if no other cell is observed. */
#include "support/specimen.h"

enum { MOST_SEQUENCES = 2500, MOST_CELLS = 12, MOST_TRIALS = 3, TURN_NODES = 32 };

typedef struct node {
    double value;
    double weight;
} node;

static int64_t node_count(column_domain domain) {
    static const int64_t counts[] = {
        [REAL] = 400,  [POSITIVE] = 300, [POSITIVE_OR_ZERO] = 301,    [ANGLE] = TURN_NODES,
        [WHOLE] = 200, [BIT] = 2,        [SYMBOL] = SPECIMEN_SYMBOLS, [OUTCOME] = MOST_TRIALS + 1};
    return counts[domain];
}

/** Sums, and trapezoid rules that are good to 1e-12 for a specimen's densities. */
static node node_at(column_domain domain, int64_t index) {
    const double at = (double)index;
    if (domain == REAL) {
        return (node){sinh(0.05 * at - 10), 0.05 * cosh(0.05 * at - 10)};
    }
    if (domain == POSITIVE || domain == POSITIVE_OR_ZERO) {
        const double value = exp(0.2 * at - 40);
        return index < node_count(POSITIVE) ? (node){value, 0.2 * value} : (node){0, 1};
    }
    return domain == ANGLE ? (node){2 * M_PI * at / TURN_NODES, 2 * M_PI / TURN_NODES}
                           : (node){at, 1};
}

/** The cells that range over their nodes. */
typedef struct grid {
    int64_t cells[MOST_CELLS];
    int64_t count;
    int64_t sequences;
} grid;

/** Takes cells while there is room, and marks them as missing. */
static grid choose_cells(specimen *drawn) {
    const named_problem *given = &drawn->given;
    const int64_t cells = given->rows * given->columns;
    /* A multinomial's density is for a whole row, and a regression's for its response. */
    const bool takes_row = domain_of(drawn, 0) == OUTCOME;
    const bool regresses = strcmp(given->family, "regression") == 0;
    const int64_t most = takes_row ? given->columns : regresses ? 1 : cells;
    const int64_t first =
        takes_row || regresses ? cells - given->columns : random_below(&drawn->random, cells);
    const bool observes_rest = random_below(&drawn->random, 2) == 0;
    for (int64_t cell = 0; cell < cells; ++cell) {
        if (regresses && isnan(given->values[cell])) {
            given->values[cell] = 0;
        } else if (!regresses && !observes_rest) {
            given->values[cell] = NAN;
        }
    }
    grid chosen = {.sequences = 1};
    while (chosen.count < most) {
        const int64_t cell = (first + chosen.count) % cells;
        const int64_t nodes = node_count(domain_of(drawn, cell % given->columns));
        if (chosen.sequences * nodes > MOST_SEQUENCES) {
            break;
        }
        chosen.cells[chosen.count++] = cell;
        chosen.sequences *= nodes;
        given->values[cell] = NAN;
    }
    return chosen;
}

/** Writes one point of the grid into a sequence, and returns its weight. */
static double fill_cells(const specimen *drawn, const grid *chosen, int64_t point, double *values) {
    double weight = 1;
    double trials = 0;
    for (int64_t i = 0; i < chosen->count; ++i) {
        const column_domain domain = domain_of(drawn, chosen->cells[i] % drawn->given.columns);
        const node here = node_at(domain, point % node_count(domain));
        point /= node_count(domain);
        values[chosen->cells[i]] = here.value;
        weight *= here.weight;
        trials += here.value;
    }
    if (domain_of(drawn, 0) != OUTCOME) {
        return weight;
    }
    return trials > MOST_TRIALS ? 0 : 1.0 / (MOST_TRIALS + 1);
}

static double *repeated(const double *values, int64_t count, int64_t times) {
    double *copies = SCRATCH(double, (count * times));
    for (int64_t i = 0; i < count * times; ++i) {
        copies[i] = values[i % count];
    }
    return copies;
}

static double *scores_of(const markov_model *model, const named_problem *given) {
    const markov_observations observations = named_observations(given);
    const markov_sequence_results each = {sizeof each, given->sequences,
                                          SCRATCH(double, given->sequences), NULL};
    assert_ok(markov_score(model, &observations, NULL, NULL, &each, NULL));
    return each.scores;
}

static void check_total(const target *on, specimen *drawn) {
    if (domain_of(drawn, 0) == SUPPLIED) {
        return;
    }
    named_problem *one = &drawn->given;
    const int64_t steps = one->lengths[one->sequences - 1];
    const int64_t cells = steps * one->columns;
    const double *inputs = one->covariates ? one->covariates->data : NULL;
    markov_array covariates = markov_vector(NULL, MARKOV_FLOAT64, steps);
    if (inputs) {
        covariates.data = repeated(inputs + one->rows - steps, steps, MOST_SEQUENCES);
        one->covariates = &covariates;
    }
    one->values += one->rows * one->columns - cells;
    one->lengths = &steps;
    one->rows = steps;
    one->sequences = 1;
    const grid chosen = choose_cells(drawn);
    const markov_model *model = specimen_model(on->engine, drawn);
    const double marginal = scores_of(model, one)[0];
    bool observes_any = false;
    for (int64_t cell = 0; cell < cells; ++cell) {
        observes_any = observes_any || !isnan(one->values[cell]);
    }
    assert_true(observes_any || is_near(marginal, 0, score_tolerance(on, 0, steps)));

    named_problem all = *one;
    int64_t *lengths = SCRATCH(int64_t, chosen.sequences);
    double *weights = SCRATCH(double, chosen.sequences);
    all.values = repeated(one->values, cells, chosen.sequences);
    all.lengths = lengths;
    all.sequences = chosen.sequences;
    all.rows = covariates.shape[0] = steps * chosen.sequences;
    for (int64_t i = 0; i < chosen.sequences; ++i) {
        lengths[i] = steps;
        weights[i] = fill_cells(drawn, &chosen, i, all.values + i * cells);
    }
    const double *scores = scores_of(model, &all);
    double total = 0;
    double tolerance = score_tolerance(on, marginal, steps);
    for (int64_t i = 0; i < chosen.sequences; ++i) {
        const double share = weights[i] * exp(scores[i] - marginal);
        total += share;
        tolerance += share > 0 ? share * score_tolerance(on, scores[i], steps) : 0;
    }
    assert_near(total, 1, tolerance);
}

static void probabilities_total_one(const target *on) {
    for_each_specimen(on, 240, 5, check_total);
}

int main(void) {
    const target_test tests[] = {TEST_ON(REFERENCE | FLOAT64_ONLY, probabilities_total_one),
                                 TEST_ON(CPU | BEST_INSTRUCTION_SET, probabilities_total_one)};
    return RUN_TESTS(tests);
}
