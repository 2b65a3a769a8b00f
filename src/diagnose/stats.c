#include "diagnose/stats.h"

/* Hoare's selection: sorting every stage's tasks would cost more than all the rules together. */
double numbers_quantile(struct numbers *numbers, double fraction)
{
    if (!numbers->count)
        return 0;

    double *items = numbers->items;
    ptrdiff_t low = 0, high = (ptrdiff_t)numbers->count - 1;
    ptrdiff_t wanted = (ptrdiff_t)(fraction * (double)high);

    while (low < high) {
        double pivot = items[wanted];
        ptrdiff_t left = low, right = high;

        while (left <= right) {
            while (items[left] < pivot)
                left++;
            while (items[right] > pivot)
                right--;
            if (left <= right) {
                double moved = items[left];

                items[left++] = items[right];
                items[right--] = moved;
            }
        }
        low = right < wanted ? left : low;
        high = wanted < left ? right : high;
    }
    return items[wanted];
}
