#include "base/executor.hpp"

#include "base/failure.hpp"

#include <algorithm>
#include <numeric>

namespace markov {
namespace {

/// Calls a transport, and counts what it is given.
struct Link {
    const markov_transport &transport;
    std::atomic<Index> &exchanges;
    std::atomic<Index> &bytes_sent;

    void broadcast(Index root, void *data, Index bytes) const {
        check("broadcast", transport.rank == root ? bytes : 0,
              transport.broadcast(transport.user_data, static_cast<int32_t>(root), data, bytes));
    }

    void exchange(const void *sent, const std::vector<Index> &sent_bytes, void *received,
                  const std::vector<Index> &received_bytes) const {
        check("exchange", std::reduce(sent_bytes.begin(), sent_bytes.end()),
              transport.exchange(transport.user_data, sent, sent_bytes.data(), received,
                                 received_bytes.data()));
    }

    void check(std::string_view callback, Index bytes, int32_t result) const {
        ++exchanges;
        bytes_sent += bytes;
        if (result != 0)
            fail(MARKOV_ERROR_IO, "the transport's ", callback, " failed on rank ", transport.rank,
                 " with code ", result);
    }
};

markov_transport checked(markov_transport transport) {
    if (transport.ranks < 1)
        reject("transport.ranks is ", transport.ranks, ", but must be at least 1");
    if (transport.rank < 0 || transport.rank >= transport.ranks)
        reject("transport.rank is ", transport.rank, ", but must be from 0 to ",
               transport.ranks - 1);
    if (transport.node_ranks < 0 || transport.node_ranks > transport.ranks)
        reject("transport.node_ranks is ", transport.node_ranks, ", but must be from 0 to ",
               transport.ranks);
    transport.node_ranks = std::max(transport.node_ranks, 1);
    if (transport.node_rank < 0 || transport.node_rank >= transport.node_ranks)
        reject("transport.node_rank is ", transport.node_rank, ", but must be from 0 to ",
               transport.node_ranks - 1);
    const auto require = [](auto callback, std::string_view name) {
        if (callback == nullptr)
            reject("transport.", name, " is NULL");
    };
    require(transport.sum, "sum");
    require(transport.broadcast, "broadcast");
    require(transport.gather, "gather");
    require(transport.exchange, "exchange");
    return transport;
}

} // namespace

Executor::Executor() {
    transport_.ranks = 1;
    transport_.node_ranks = 1;
}

Executor::Executor(const markov_transport &transport) : transport_(checked(transport)) {}

Executor::~Executor() {
    if (transport_.release != nullptr)
        transport_.release(transport_.user_data);
}

const Executor &Executor::single() {
    static const Executor executor;
    return executor;
}

markov_executor_info Executor::describe() const {
    return {sizeof(markov_executor_info), transport_.rank, transport_.ranks, transport_.node_rank,
            transport_.node_ranks,        exchanges_,      bytes_sent_};
}

Index Executor::share_start(Index total, Index rank) const {
    // rank * total may overflow, but neither of these products can.
    return total / ranks() * rank + total % ranks() * rank / ranks();
}

void Executor::together(const std::function<void()> &work) const {
    if (ranks() == 1)
        return work();
    Failure failure;
    try {
        work();
    } catch (...) {
        failure = current_failure();
    }
    const double failed = failure.status != MARKOV_OK ? 1 : 0;
    double failures = failed;
    sum({&failures, 1});
    if (failures == 0)
        return;
    const std::vector<double> all = gather({&failed, 1});
    const Index first = std::find(all.begin(), all.end(), 1.0) - all.begin();
    Link{transport_, exchanges_, bytes_sent_}.broadcast(first, &failure, sizeof failure);
    fail(failure.status, "rank ", first, ": ", failure.message.data());
}

void Executor::sum(std::span<double> values) const {
    if (ranks() > 1)
        Link{transport_, exchanges_, bytes_sent_}.check(
            "sum", values.size_bytes(),
            transport_.sum(transport_.user_data, values.data(), std::ssize(values)));
}

std::vector<double> Executor::gather(std::span<const double> values) const {
    if (ranks() == 1)
        return {values.begin(), values.end()};
    // Only a large allocation is worth an exchange to learn whether it failed anywhere.
    constexpr std::size_t few = 64;
    std::vector<double> all;
    const auto allocate = [&] { all.resize(values.size() * ranks()); };
    values.size() <= few ? allocate() : together(allocate);
    Link{transport_, exchanges_, bytes_sent_}.check(
        "gather", values.size_bytes(),
        transport_.gather(transport_.user_data, values.data(), values.size_bytes(), all.data()));
    return all;
}

std::string Executor::broadcast(Index root, std::string bytes) const {
    if (ranks() == 1)
        return bytes;
    const Link link{transport_, exchanges_, bytes_sent_};
    Index length = std::ssize(bytes);
    link.broadcast(root, &length, sizeof length);
    together([&] { bytes.resize(length); });
    link.broadcast(root, bytes.data(), length);
    return bytes;
}

std::vector<std::byte> Executor::exchange(std::span<const std::byte> sent,
                                          std::vector<Index> &bytes) const {
    if (ranks() == 1)
        return {sent.begin(), sent.end()};
    const Link link{transport_, exchanges_, bytes_sent_};
    const std::vector<Index> one_each(ranks(), sizeof(Index));
    std::vector<Index> coming(ranks());
    link.exchange(bytes.data(), one_each, coming.data(), one_each);
    std::vector<std::byte> received;
    together([&] { received.resize(std::reduce(coming.begin(), coming.end())); });
    link.exchange(sent.data(), bytes, received.data(), coming);
    bytes = std::move(coming);
    return received;
}

} // namespace markov
