/* Progress callbacks that stop or cancel a call. */
#ifndef MARKOV_TESTS_REPLIES_H
#define MARKOV_TESTS_REPLIES_H

#include "support/check.h"

markov_reply cancel_if(bool condition);
markov_reply stop_if(bool condition);

int32_t cancel_at_once(void *unused, const markov_progress *progress);
/** When some fraction of the work is done. */
int32_t cancel_once_begun(void *unused, const markov_progress *progress);
/** At the call which counts its int down to 0. */
int32_t cancel_at_zero(void *countdown, const markov_progress *progress);

#endif
