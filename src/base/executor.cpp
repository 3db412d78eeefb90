#include "base/executor.hpp"

#include "base/failure.hpp"

#include <algorithm>
#include <cstdio>
#include <numeric>

namespace markov {
namespace {

Failure blaming(Index rank, const Failure &failure) {
    Failure named{failure.status};
    auto &message = named.message;
    const int used =
        std::snprintf(message.data(), message.size(), "rank %d: ", static_cast<int>(rank));
    std::string_view(failure.message.data()).copy(&message[used], message.size() - 1 - used);
    return named;
}

markov_transport checked_transport(markov_transport transport) {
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

Executor::Executor(const markov_transport &transport)
    : transport_(checked_transport(transport)), word_sizes_(ranks(), sizeof(Index)),
      words_(ranks()) {}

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

void Executor::record(std::string_view callback, Index bytes, std::int32_t result) const {
    ++exchanges_;
    bytes_sent_ += bytes;
    if (result != 0)
        fail(MARKOV_ERROR_IO, "the transport's ", callback, " failed on rank ", rank(),
             " with code ", result);
}

void Executor::run_together(const std::function<void()> &work) const {
    if (ranks() == 1)
        return work();
    Failure failure;
    try {
        work();
    } catch (...) {
        failure = current_failure();
    }
    const Index failed = failure.status != MARKOV_OK ? 1 : 0;
    auto failures = static_cast<double>(failed);
    sum({&failures, 1});
    if (failures == 0)
        return;
    record("gather", sizeof failed,
           transport_.gather(transport_.user_data, &failed, sizeof failed, words_.data()));
    const Index first = std::ranges::find(words_, 1) - words_.begin();
    broadcast_in_place(first, std::as_writable_bytes(std::span(&failure, 1)));
    throw_failure(blaming(first, failure));
}

void Executor::sum(std::span<double> values) const {
    if (ranks() > 1)
        record("sum", values.size_bytes(),
               transport_.sum(transport_.user_data, values.data(), std::ssize(values)));
}

std::vector<double> Executor::gather(std::span<const double> values) const {
    std::vector<double> all;
    together([&] { all.resize(values.size() * ranks()); });
    gather_into(values, all);
    return all;
}

void Executor::gather_into(std::span<const double> values, std::span<double> all) const {
    if (ranks() == 1)
        std::ranges::copy(values, all.begin());
    else
        record("gather", values.size_bytes(),
               transport_.gather(transport_.user_data, values.data(), values.size_bytes(),
                                 all.data()));
}

void Executor::broadcast_in_place(Index root, std::span<std::byte> bytes) const {
    if (ranks() > 1)
        record("broadcast", rank() == root ? std::ssize(bytes) : 0,
               transport_.broadcast(transport_.user_data, static_cast<std::int32_t>(root),
                                    bytes.data(), std::ssize(bytes)));
}

std::string Executor::broadcast(Index root, std::string bytes) const {
    Index length = std::ssize(bytes);
    broadcast_in_place(root, std::as_writable_bytes(std::span(&length, 1)));
    together([&] { bytes.resize(length); });
    broadcast_in_place(root, std::as_writable_bytes(std::span(bytes)));
    return bytes;
}

std::vector<std::byte> Executor::exchange(std::span<const std::byte> sent,
                                          std::vector<Index> &bytes) const {
    if (ranks() == 1)
        return {sent.begin(), sent.end()};
    const auto move = [&](const void *from, const std::vector<Index> &from_bytes, void *to,
                          const std::vector<Index> &to_bytes) {
        record("exchange", std::reduce(from_bytes.begin(), from_bytes.end()),
               transport_.exchange(transport_.user_data, from, from_bytes.data(), to,
                                   to_bytes.data()));
    };
    move(bytes.data(), word_sizes_, words_.data(), word_sizes_);
    std::vector<std::byte> received;
    together([&] { received.resize(std::reduce(words_.begin(), words_.end())); });
    move(sent.data(), bytes, received.data(), words_);
    std::ranges::copy(words_, bytes.begin());
    return received;
}

} // namespace markov
