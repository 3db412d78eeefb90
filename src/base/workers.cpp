#include "base/workers.hpp"

namespace markov {

void Workers::run(Index count, const std::function<void(Index)> &task) const {
    const auto pool = pool_.lock();
    ThreadPool alone(1);
    Progress unwatched;
    (pool ? *pool : alone).run(count, unwatched, task);
}

} // namespace markov
