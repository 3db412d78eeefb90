#include "engine/node.hpp"

#include "base/process.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>

namespace markov {
namespace {

/// A launcher that binds each rank to some cores keeps all those of the job for itself.
int cores_of_job() {
#ifdef __linux__
    cpu_set_t cores;
    if (getppid() > 0 && sched_getaffinity(getppid(), sizeof cores, &cores) == 0)
        return std::max(CPU_COUNT(&cores), usable_cores());
#endif
    return usable_cores();
}

} // namespace

int share_of_cores(const markov_executor_info &place) {
    // No rank takes the remainder, since a round waits for the slowest.
    return std::clamp(cores_of_job() / place.node_ranks, 1, usable_cores());
}

} // namespace markov
