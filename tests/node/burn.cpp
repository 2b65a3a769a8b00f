// Spends three quarters of argv[1] CPU seconds in one function, and a quarter in another.
#include <cstdlib>
#include <ctime>

namespace work
{

// A chain of multiplications runs at one speed, wherever the compiler puts the loop.
static inline __attribute__((always_inline)) void spin(long rounds)
{
    unsigned long value = 1;

    for (long i = 0; i < rounds; i++) {
        value = value * value * value * value + 3;
        asm volatile("" : "+r"(value));
    }
}

__attribute__((noinline)) void three_parts(long rounds)
{
    spin(3 * rounds);
}

__attribute__((noinline)) void one_part(long rounds)
{
    spin(rounds);
}

} // namespace work

int main(int, char **argv)
{
    while (static_cast<double>(clock()) < strtod(argv[1], nullptr) * CLOCKS_PER_SEC) {
        work::three_parts(37000);
        work::one_part(37000);
    }
}
