#include "support/replies.h"

markov_reply cancel_if(bool condition) {
    return condition ? MARKOV_REPLY_CANCEL : MARKOV_REPLY_CONTINUE;
}

markov_reply stop_if(bool condition) {
    return condition ? MARKOV_REPLY_STOP : MARKOV_REPLY_CONTINUE;
}

int32_t cancel_at_once(void *unused, const markov_progress *progress) {
    (void)unused;
    (void)progress;
    return MARKOV_REPLY_CANCEL;
}

int32_t cancel_once_begun(void *unused, const markov_progress *progress) {
    (void)unused;
    return cancel_if(progress->fraction > 0);
}

int32_t cancel_at_zero(void *countdown, const markov_progress *progress) {
    (void)progress;
    return cancel_if(--*(int *)countdown <= 0);
}
