// How the ranks on one machine share it, without a word to each other.
#pragma once

#include <markov/executor.h>

namespace markov {

/// At least 1, and no more than the cores that this rank is bound to.
int share_of_cores(const markov_executor_info &place);

} // namespace markov
