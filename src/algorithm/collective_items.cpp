// The collective operations that move items between ranks.
#include "algorithm/collective.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>

namespace markov {
namespace {

constexpr Index most = std::numeric_limits<Index>::max();

template <class T>
void append(std::vector<std::byte> &message, std::span<const T> values) {
    const auto bytes = std::as_bytes(values);
    message.insert(message.end(), bytes.begin(), bytes.end());
}

/// What one rank sends another: the number of items, their lengths, their copies if it is to
/// repeat them, and their bytes, padded so that the next parcel is aligned.
void append_parcel(std::vector<std::byte> &message, std::span<const Index> lengths,
                   std::span<const Index> copies, std::span<const std::byte> bytes) {
    const Index count = std::ssize(lengths);
    append<Index>(message, {&count, 1});
    append(message, lengths);
    append(message, copies);
    append(message, bytes);
    message.resize(round_up(std::ssize(message), sizeof(Index)));
}

/// A place in the sequence of copies of some items.
struct Cursor {
    const Index *length;
    const Index *copies;
    const std::byte *bytes;
    const std::byte *bytes_end;
    /// The copies of the current item that lie behind.
    Index used = 0;

    /// Moves past `count` copies, calling visit(bytes, length, copies) for each item on the way.
    template <class Visit>
    void advance(Index count, const Visit &visit) {
        while (count > 0) {
            const Index left = *copies - used;
            visit(bytes, *length, std::min(left, count));
            if (left > count) {
                used += count;
                return;
            }
            count -= left;
            bytes += *length++;
            ++copies;
            used = 0;
        }
    }
};

/// Consecutive copies that end on this rank.
struct Run {
    Cursor start{};
    Index count = 0;
};

Index total_copies(std::span<const Index> copies) {
    Index total = 0;
    for (Index item = 0; item < std::ssize(copies); ++item) {
        if (copies[item] < 0)
            reject("copies[", item, "] is ", copies[item], ", but must not be negative");
        if (copies[item] > most - total)
            reject("the copies add up to more than ", most);
        total += copies[item];
    }
    return total;
}

/// Packs each item that has one of the next `count` copies, once.
void append_copies(std::vector<std::byte> &message, Cursor &cursor, Index count) {
    Items items;
    std::vector<Index> counts;
    cursor.advance(count, [&](const std::byte *bytes, Index length, Index copies) {
        if (copies == 0)
            return;
        items.bytes.insert(items.bytes.end(), bytes, bytes + length);
        items.lengths.push_back(length);
        counts.push_back(copies);
    });
    append_parcel(message, items.lengths, counts, items.bytes);
}

Run read_copies(std::span<const std::byte> parcel) {
    const auto *words = reinterpret_cast<const Index *>(parcel.data());
    const Index items = words[0];
    const Index *copies = words + 1 + items;
    return {{words + 1, copies, reinterpret_cast<const std::byte *>(copies + items),
             parcel.data() + parcel.size()},
            std::reduce(copies, copies + items)};
}

Index bytes_of(const std::vector<Run> &runs) {
    __extension__ __int128 total = 0;
    for (Run run : runs)
        run.start.advance(run.count, [&](const std::byte *, Index length, Index copies) {
            total += static_cast<decltype(total)>(length) * copies;
        });
    if (total > most / 2)
        throw std::bad_alloc();
    return static_cast<Index>(total);
}

/// Resampling gives most items from 0 to 4 copies, and a loop over those would be mispredicted.
/// So a small item is always written 4 times, in whole registers, and the next item overwrites
/// what was too much.
Items expand(const std::vector<Run> &runs, Index count) {
    constexpr Index small = 16;
    constexpr Index burst = 4;
    const Index total_bytes = bytes_of(runs);
    Items items;
    items.lengths.resize(static_cast<std::size_t>(count) + burst);
    items.bytes.resize(total_bytes + burst * small);
    Index *lengths = items.lengths.data();
    std::byte *target = items.bytes.data();
    for (Run run : runs) {
        const std::byte *end = run.start.bytes_end;
        run.start.advance(run.count, [&](const std::byte *bytes, Index length, Index copies) {
            const auto write = [&](Index times, Index width) {
                for (Index copy = 0; copy < times; ++copy) {
                    std::memcpy(target + copy * length, bytes, width);
                    lengths[copy] = length;
                }
            };
            if (length > small || end - bytes < small)
                length > 0 ? write(copies, length) : void(std::fill_n(lengths, copies, 0));
            else if (copies > burst)
                write(copies, small);
            else
                write(burst, small);
            target += copies * length;
            lengths += copies;
        });
    }
    items.lengths.resize(count);
    items.bytes.resize(total_bytes);
    return items;
}

Items read_parcels(std::span<const std::byte> parcels) {
    Items items;
    items.bytes.reserve(parcels.size());
    while (!parcels.empty()) {
        const auto *words = reinterpret_cast<const Index *>(parcels.data());
        const std::span lengths(words + 1, words[0]);
        const Index head = sizeof(Index) + lengths.size_bytes();
        const Index bytes = std::reduce(lengths.begin(), lengths.end());
        items.lengths.insert(items.lengths.end(), lengths.begin(), lengths.end());
        append(items.bytes, parcels.subspan(head, bytes));
        parcels = parcels.subspan(round_up(head + bytes, sizeof(Index)));
    }
    return items;
}

} // namespace

Items gather_items(const Executor &executor, Index root, std::span<const std::byte> bytes,
                   std::span<const Index> lengths) {
    // For every rank they go by way of rank 0, so that nobody packs a parcel for each.
    const Index collector = std::max<Index>(root, 0);
    std::vector<std::byte> parcels;
    std::vector<Index> sizes;
    executor.together([&] {
        append_parcel(parcels, lengths, {}, bytes);
        sizes.resize(executor.ranks());
    });
    sizes[collector] = std::ssize(parcels);
    parcels = executor.exchange(parcels, sizes);

    std::span<const std::byte> arrived = parcels;
    std::string shared;
    if (root < 0 && executor.ranks() > 1) {
        executor.together([&] {
            if (executor.rank() == collector)
                shared.assign(reinterpret_cast<const char *>(parcels.data()), parcels.size());
        });
        parcels = std::vector<std::byte>();
        shared = executor.broadcast(collector, std::move(shared));
        arrived = std::as_bytes(std::span(shared));
    }
    Items items;
    executor.together([&] { items = read_parcels(arrived); });
    return items;
}

Items redistribute(const Executor &executor, std::span<const std::byte> bytes,
                   std::span<const Index> lengths, std::span<const Index> copies) {
    const Index self = executor.rank();
    Index own = 0;
    std::vector<double> total_bits;
    std::vector<Index> totals;
    executor.together([&] {
        own = total_copies(copies);
        total_bits.resize(executor.ranks());
        totals.resize(executor.ranks());
    });
    // A gather moves bits, so counts beyond 2^53 stay exact.
    executor.gather_into(std::array{std::bit_cast<double>(own)}, total_bits);
    std::ranges::transform(total_bits, totals.begin(),
                           [](double bits) { return std::bit_cast<Index>(bits); });
    const Index total = total_copies(totals);
    const Index first = std::reduce(totals.begin(), totals.begin() + self);

    // The copies that stay here are never packed.
    std::vector<Run> runs;
    std::vector<std::byte> parcels;
    std::vector<Index> sizes;
    executor.together([&] {
        runs.resize(executor.ranks());
        sizes.resize(executor.ranks());
        Cursor cursor{lengths.data(), copies.data(), bytes.data(), bytes.data() + bytes.size()};
        for (Index rank = 0; rank < executor.ranks(); ++rank) {
            const Index end = std::min(executor.share_start(total, rank + 1), first + own);
            const Index count = end - std::max(executor.share_start(total, rank), first);
            if (count <= 0)
                continue;
            const Index before = std::ssize(parcels);
            if (rank != self) {
                append_copies(parcels, cursor, count);
            } else {
                runs[self] = {cursor, count};
                if (end < first + own)
                    cursor.advance(count, [](const std::byte *, Index, Index) {});
            }
            sizes[rank] = std::ssize(parcels) - before;
        }
    });
    parcels = executor.exchange(parcels, sizes);

    Items items;
    executor.together([&] {
        std::span<const std::byte> rest = parcels;
        for (Index rank = 0; rank < executor.ranks(); ++rank) {
            if (sizes[rank] > 0)
                runs[rank] = read_copies(rest.first(sizes[rank]));
            rest = rest.subspan(sizes[rank]);
        }
        items =
            expand(runs, executor.share_start(total, self + 1) - executor.share_start(total, self));
    });
    return items;
}

} // namespace markov
