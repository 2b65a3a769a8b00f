#include "base/median.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* 64 buckets for each power of two, so the middle of a bucket is within 1/128 of its values. */
enum { SUB_BITS = 6, MAGNITUDES = (65 - SUB_BITS) << SUB_BITS, FIRST_CAPACITY = 32 };

/* A count for each bucket in use, in order. */
struct median_histogram {
    int64_t known_median, known_at_count;
    size_t size;
    struct bin {
        int64_t bucket : 16;
        uint64_t count : 48;
    } bins[];
};

static int bucket_of(int64_t value)
{
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    int shift = 63 - SUB_BITS - __builtin_clzll(magnitude | 1 << SUB_BITS);
    int bucket = (shift << SUB_BITS) + (int)(magnitude >> shift);

    return value < 0 ? -bucket : bucket;
}

static int64_t middle_of(int bucket)
{
    int shift = MAX((abs(bucket) >> SUB_BITS) - 1, 0);
    uint64_t low = (uint64_t)(abs(bucket) - (shift << SUB_BITS)) << shift;
    int64_t middle = (int64_t)MIN(low + (UINT64_C(1) << shift >> 1), INT64_MAX);

    return bucket < 0 ? -middle : middle;
}

static bool is_constant(const struct median *median)
{
    return !median->capacity && !median->histogram;
}

static void count_into(int64_t *counts, const struct median *median)
{
    if (is_constant(median) && median->count)
        counts[bucket_of(median->min)] += median->count;
    for (size_t i = 0; i < median->waiting_count; i++)
        counts[bucket_of(median->waiting[i])]++;
    for (size_t i = 0; median->histogram && i < median->histogram->size; i++)
        counts[median->histogram->bins[i].bucket] += (int64_t)median->histogram->bins[i].count;
}

/* The histogram of both. `second` may be empty, but `first` may not. */
static struct median_histogram *histogram_of(const struct median *first,
                                             const struct median *second)
{
    int64_t storage[2 * MAGNITUDES + 1], *counts = storage + MAGNITUDES;
    int low = bucket_of(second->count ? MIN(first->min, second->min) : first->min);
    int high = bucket_of(second->count ? MAX(first->max, second->max) : first->max);
    size_t size = 0;

    memset(counts + low, 0, (size_t)(high - low + 1) * sizeof(*counts));
    count_into(counts, first);
    count_into(counts, second);
    for (int bucket = low; bucket <= high; bucket++)
        size += counts[bucket] != 0;

    struct median_histogram *histogram = xcalloc(1, sizeof(*histogram) + size * sizeof(struct bin));

    for (int bucket = low; bucket <= high; bucket++)
        if (counts[bucket])
            histogram->bins[histogram->size++] = (struct bin){ bucket, (uint64_t)counts[bucket] };
    return histogram;
}

static void fold(struct median *median, const struct median *also)
{
    struct median_histogram *histogram = histogram_of(median, also);

    free(median->histogram);
    median->histogram = histogram;
    median->waiting_count = 0;
}

/* Makes room for one more waiting value. */
static void make_room(struct median *median)
{
    bool was_constant = is_constant(median);

    if (was_constant ? median->count >= MEDIAN_EXACT_COUNT
                     : median->capacity == MEDIAN_EXACT_COUNT) {
        fold(median, &(struct median){ 0 });
        was_constant = false;
    }
    if (median->waiting_count < median->capacity)
        return;

    uint32_t needed = was_constant ? (uint32_t)median->count : median->waiting_count;

    for (median->capacity = FIRST_CAPACITY; median->capacity <= needed;)
        median->capacity *= 2;
    median->waiting = xrealloc(median->waiting, median->capacity * sizeof(*median->waiting));
    while (median->waiting_count < needed)
        median->waiting[median->waiting_count++] = median->min;
}

void median_add_slowly(struct median *median, int64_t value)
{
    if (!median->count) {
        median->min = median->max = value;
        return;
    }
    make_room(median);
    median->waiting[median->waiting_count++] = value;
    median->min = MIN(median->min, value);
    median->max = MAX(median->max, value);
}

void median_merge(struct median *into, const struct median *from)
{
    if (!from->histogram && from->count <= MEDIAN_EXACT_COUNT) {
        for (int64_t i = 0; i < from->count; i++)
            median_add(into, from->capacity ? from->waiting[i] : from->min);
        return;
    }
    if (!into->count)
        into->min = into->max = from->min;
    fold(into, from);
    into->min = MIN(into->min, from->min);
    into->max = MAX(into->max, from->max);
    into->total = int_add(into->total, from->total);
    into->count += from->count;
}

/* Moves the values below `limit` to the front, without a branch on the data. */
static size_t partition(int64_t *values, size_t count, int64_t limit)
{
    size_t below = 0;

    for (size_t i = 0; i < count; i++) {
        int64_t value = values[i];

        values[i] = values[below];
        values[below] = value;
        below += value < limit;
    }
    return below;
}

/* Quickselect. Afterwards no value before position `rank` is larger than the result. */
static int64_t select_rank(int64_t *values, size_t count, size_t rank)
{
    for (uint64_t random = count; count > 1;) {
        random = random * 6364136223846793005U + 1442695040888963407U;

        int64_t pivot = values[(random >> 32) * count >> 32];
        size_t done = partition(values, count, pivot);

        if (rank < done) {
            count = done;
            continue;
        }
        if (!done) {
            done = pivot == INT64_MAX ? count : partition(values, count, pivot + 1);
            if (rank < done)
                return pivot;
        }
        values += done;
        count -= done;
        rank -= done;
    }
    return values[0];
}

static int64_t mean_of(int64_t a, int64_t b)
{
    return (int64_t)(((__int128)a + b) / 2);
}

static int64_t exact_median(int64_t *values, size_t count)
{
    int64_t upper = select_rank(values, count, count / 2), lower = count % 2 ? upper : INT64_MIN;

    for (size_t i = 0; count % 2 == 0 && i < count / 2; i++)
        lower = MAX(lower, values[i]);
    return mean_of(lower, upper);
}

static int64_t value_at(const struct median *median, const struct bin *bin, int64_t rank)
{
    while ((rank -= (int64_t)bin->count) >= 0)
        bin++;
    return MIN(MAX(middle_of((int)bin->bucket), median->min), median->max);
}

int64_t median_value(const struct median *median)
{
    if (median->min == median->max)
        return median->min;
    if (!median->histogram)
        return exact_median(median->waiting, median->waiting_count);
    if (median->histogram->known_at_count == median->count)
        return median->histogram->known_median;

    struct median_histogram *all = histogram_of(median, &(struct median){ 0 });
    int64_t value = mean_of(value_at(median, all->bins, (median->count - 1) / 2),
                            value_at(median, all->bins, median->count / 2));

    free(all);
    return value;
}

void median_compact(struct median *median)
{
    if (!median->capacity)
        return;

    int64_t value = median_value(median);

    fold(median, &(struct median){ 0 });
    median->histogram->known_median = value;
    median->histogram->known_at_count = median->count;
    free(median->waiting);
    median->waiting = NULL;
    median->capacity = 0;
}

void median_release(struct median *median)
{
    free(median->waiting);
    free(median->histogram);
    *median = (struct median){ 0 };
}
