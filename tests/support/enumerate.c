#include "support/enumerate.h"

#include "support/density.h"

enum { MAX_STEPS = 16 };

/** The paths over rows `first` to `first` + `length` - 1. */
typedef struct path_walk {
    const problem *given;
    int64_t first;
    int64_t length;
    int64_t path[MAX_STEPS];
} path_walk;

/** Counts like an odometer. Returns false, back at the first path, after the last. */
static bool next_path(path_walk *walk) {
    for (int64_t step = 0; step < walk->length; ++step) {
        if (++walk->path[step] < walk->given->model.states) {
            return true;
        }
        walk->path[step] = 0;
    }
    return false;
}

static double log_joint(const path_walk *walk) {
    double total = 0;
    for (int64_t step = 0; step < walk->length; ++step) {
        const int64_t previous = step == 0 ? -1 : walk->path[step - 1];
        total += log_step(walk->given, walk->first + step, previous, walk->path[step]);
    }
    return total;
}

/** Writes the best path into its rows of `states`, and returns its log-probability. */
static double find_best_path(path_walk *walk, double *states) {
    double best = -INFINITY;
    do {
        const double joint = log_joint(walk);
        for (int64_t step = 0; joint > best && step < walk->length; ++step) {
            states[walk->first + step] = (double)walk->path[step];
        }
        best = fmax(best, joint);
    } while (next_path(walk));
    return best;
}

static double log_total(path_walk *walk, double best) {
    double total = 0;
    do {
        total += exp(log_joint(walk) - best);
    } while (next_path(walk));
    return best + log(total);
}

/** Adds each path's posterior to its last filtered row, and for a whole sequence to the rest. */
static void add_posteriors(path_walk *walk, double score, bool whole, answers *right) {
    const int64_t states = walk->given->model.states;
    const int64_t last = walk->length - 1;
    const hmm *counts = &right->of[EM_ROUND].fitted;
    do {
        const double weight = exp(log_joint(walk) - score);
        right->of[FILTER].output[(walk->first + last) * states + walk->path[last]] += weight;
        for (int64_t step = 0; whole && step <= last; ++step) {
            double *entries =
                step == 0 ? counts->initial : counts->transitions + walk->path[step - 1] * states;
            entries[walk->path[step]] += weight;
            right->of[SMOOTH].output[(walk->first + step) * states + walk->path[step]] += weight;
        }
    } while (next_path(walk));
}

static void spoil_rows(int64_t first, int64_t length, int64_t states, answers *right) {
    for (int64_t i = first * states; i < (first + length) * states; ++i) {
        right->of[FILTER].output[i] = NAN;
        right->of[SMOOTH].output[i] = NAN;
        right->of[VITERBI].output[i / states] = -1;
    }
}

/** Filtering asks about every prefix, the last of which is the sequence. */
static void enumerate_sequence(const problem *given, int64_t sequence, int64_t first,
                               answers *right) {
    const int64_t length = sequence_length(given, sequence);
    double best = 0;
    double score = 0;
    int64_t impossible_step = -1;
    assert_that(length <= MAX_STEPS, "too many steps to enumerate");
    for (int64_t step = 0; step < length && impossible_step < 0; ++step) {
        path_walk walk = {.given = given, .first = first, .length = step + 1};
        best = find_best_path(&walk, right->of[VITERBI].output);
        if (best == -INFINITY) {
            score = best;
            impossible_step = step;
            spoil_rows(first, length, given->model.states, right);
        } else {
            score = log_total(&walk, best);
            add_posteriors(&walk, score, step == length - 1, right);
        }
    }
    for (job_kind job = SCORE; job <= VITERBI; ++job) {
        right->of[job].scores[sequence] = job == VITERBI ? best : score;
        right->of[job].total += right->of[job].scores[sequence];
        right->of[job].impossible_steps[sequence] = (double)impossible_step;
    }
}

static void normalise_or_keep(double *counts, const double *before, int64_t width) {
    double total = 0;
    for (int64_t i = 0; i < width; ++i) {
        total += counts[i];
    }
    for (int64_t i = 0; i < width; ++i) {
        counts[i] = total > 0 ? counts[i] / total : before[i];
    }
}

answers enumerate_paths(const problem *given) {
    const hmm *model = &given->model;
    const int64_t states = model->states;
    answers right = {0};
    for (job_kind job = SCORE; job <= VITERBI; ++job) {
        right.of[job].scores = SCRATCH(double, sequence_count(given));
        right.of[job].impossible_steps = SCRATCH(double, sequence_count(given));
        right.of[job].output = SCRATCH(double, (given->rows * states));
    }
    const hmm fitted = right.of[EM_ROUND].fitted = blank_hmm(model->family, states, model->width);
    for (int64_t i = 0, first = 0; i < sequence_count(given);
         first += sequence_length(given, i++)) {
        enumerate_sequence(given, i, first, &right);
    }
    normalise_or_keep(fitted.initial, model->initial, states);
    for (int64_t i = 0; i < states * states; i += states) {
        normalise_or_keep(fitted.transitions + i, model->transitions + i, states);
    }
    estimate_emissions(given, right.of[SMOOTH].output, &fitted);
    return right;
}
