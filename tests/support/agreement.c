#include "support/agreement.h"

const shape_case shape_cases[SHAPE_CASE_COUNT] = {
    {"narrow", 3}, {"medium", 3}, {"medium", 20}, {"wide", 3}, {"wide", 20}};

bool is_affordable(const target *on, emission_family family, int64_t states, const char *shape) {
    if (!on->compiles_slowly) {
        return true;
    }
    if (states > 128 || strcmp(shape, "wide") == 0) {
        return family == GAUSSIAN_DIAG || family == LOG_LIKELIHOOD;
    }
    if (states > 32) {
        return family == (states > 64 ? LOG_LIKELIHOOD : POISSON);
    }
    if (states > 16 || strcmp(shape, "medium") == 0) {
        return family == GAUSSIAN_DIAG;
    }
    return states <= 4 || family == (states > 8 ? GAUSSIAN_FULL : CATEGORICAL);
}

/* FNV-1a. */
static uint64_t hash_bytes(uint64_t hash, const void *memory, int64_t count, size_t size) {
    const unsigned char *bytes = memory;
    for (size_t i = 0; bytes && i < (size_t)count * size; ++i) {
        hash = (hash ^ bytes[i]) * 0x100000001b3U;
    }
    return hash;
}

static uint64_t hash_of(const problem *given) {
    const hmm *model = &given->model;
    uint64_t hash = hash_bytes(0xcbf29ce484222325U, &model->family, 1, sizeof model->family);
    hash = hash_bytes(hash, &model->width, 1, sizeof model->width);
    hash = hash_bytes(hash, given->lengths, given->sequences, sizeof(int64_t));
    hash = hash_bytes(hash, given->values, given->rows * column_count(model), sizeof(double));
    hash = hash_bytes(hash, given->labels, given->rows, sizeof(double));
    hash = hash_bytes(hash, given->allowed, given->rows * model->states, sizeof(double));
    hash = hash_bytes(hash, model->initial, model->states, sizeof(double));
    hash = hash_bytes(hash, model->transitions, model->states * model->states, sizeof(double));
    hash = hash_bytes(hash, model->emissions, model->states * model->width, sizeof(double));
    return hash_bytes(hash, model->covariances, covariance_count(model), sizeof(double));
}

static void move_out_of_scratch(double **values, int64_t count) {
    *values = memcpy(ALLOCATE(double, count), *values, (size_t)count * sizeof(double));
}

static outcome lasting_outcome(job_kind job, const problem *given) {
    const hmm *model = &given->model;
    outcome result = run_job(job, reference_engine(), given);
    move_out_of_scratch(&result.scores, sequence_count(given));
    move_out_of_scratch(&result.impossible_steps, sequence_count(given));
    move_out_of_scratch(&result.output, result.output_count);
    if (job == EM_ROUND) {
        move_out_of_scratch(&result.fitted.initial, model->states);
        move_out_of_scratch(&result.fitted.transitions, model->states * model->states);
        move_out_of_scratch(&result.fitted.emissions, model->states * model->width);
        move_out_of_scratch(&result.fitted.covariances, covariance_count(model));
    }
    return result;
}

typedef struct solved_problem {
    struct solved_problem *next;
    uint64_t hash;
    answers right;
} solved_problem;

static const answers *reference_answers(const problem *given) {
    static solved_problem *solved;
    const uint64_t hash = hash_of(given);
    for (const solved_problem *known = solved; known; known = known->next) {
        if (known->hash == hash) {
            return &known->right;
        }
    }
    answers right = {0};
    for (job_kind job = SCORE; job <= VITERBI; ++job) {
        right.of[job] = lasting_outcome(job, given);
    }
    if (given->rows > 0 && right.of[SCORE].total > -INFINITY) {
        right.of[EM_ROUND] = lasting_outcome(EM_ROUND, given);
    }
    solved_problem *added = ALLOCATE(solved_problem, 1);
    *added = (solved_problem){solved, hash, right};
    solved = added;
    return &added->right;
}

job_reports assert_agrees_as(const target *on, const problem *given, array_layout layout) {
    return assert_answers(on, given, layout, reference_answers(given));
}

job_reports assert_agrees(const target *on, const problem *given) {
    return assert_agrees_as(on, given, (array_layout){0});
}
