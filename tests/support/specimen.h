/* Seeded random problems of every family that can be written down, for the tests of properties.
 *
 * MARKOV_TEST_SEEDS replaces their seeds: "5000" is 0 to 4,999, and "77..77" is 77 alone.
 */
#ifndef MARKOV_TESTS_SPECIMEN_H
#define MARKOV_TESTS_SPECIMEN_H

#include "support/named.h"

typedef enum transition_kind {
    DENSE_MATRIX,
    SPARSE_MATRIX,
    CHOSEN_MATRIX,
    LOGIT_MATRIX,
    TRANSITION_KIND_COUNT
} transition_kind;

/** What a column holds. */
typedef enum column_domain {
    REAL,
    POSITIVE,
    POSITIVE_OR_ZERO,
    ANGLE,
    WHOLE,
    BIT,
    SYMBOL,
    /** One count of a multinomial. */
    OUTCOME,
    SUPPLIED
} column_domain;

enum { SPECIMEN_SYMBOLS = 3, SPECIMEN_COLUMNS = 3 };

/** In scratch memory. Its transitions are held dense, whatever their kind. */
typedef struct specimen {
    named_problem given;
    const struct specimen_family *family;
    transition_kind kind;
    model_dynamics dynamics;
    /** For the property's own choices. */
    rng random;
} specimen;

typedef void (*specimen_property)(const target *on, specimen *drawn);

/**
 * Calls `check` on `seeds` specimens, each of up to 5 sequences of up to `longest` rows. The
 * families take turns, and a failure names its seed.
 */
void for_each_specimen(const target *on, int64_t seeds, int64_t longest, specimen_property check);

column_domain domain_of(const specimen *drawn, int64_t column);

/** A scratch handle. */
markov_model *specimen_model(markov_engine *engine, const specimen *drawn);

/** The same model, with state i numbered `label[i]`, and supplied likelihoods to match. */
specimen relabelled(const specimen *drawn, const int64_t *label);
/** The model for values that are `factor` times larger, in the columns that have units. */
specimen with_model_rescaled(const specimen *drawn, double factor);
/** Those values. */
specimen with_values_rescaled(const specimen *drawn, double factor);

#endif
