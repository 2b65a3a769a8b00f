#include "io/csv.h"

/* Up to this many digits, and this power of ten, a double holds both exactly. */
enum { EXACT_DIGITS = 15, EXACT_POWER = 22, MAX_NUMBER_BYTES = 100, GROUP_DIGITS = 3 };

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static bool is_exponent_mark(char byte)
{
    return byte == 'e' || byte == 'E';
}

static struct str take_digits(struct str *text)
{
    size_t count = 0;

    while (count < text->size && is_digit(text->data[count]))
        count++;

    struct str digits = str_head(*text, count);

    *text = str_skip(*text, count);
    return digits;
}

/* Spaces of any width and apostrophes only ever set thousands apart, so all count as ' '. */
static char take_mark(struct str *text)
{
    static const char *const spacers[] = { " ", "'", "\u00a0", "\u202f", "\u2009", "\u2019" };

    if (!text->size || is_exponent_mark(text->data[0]))
        return 0;
    if (text->data[0] == '.' || text->data[0] == ',') {
        *text = str_skip(*text, 1);
        return text->data[-1];
    }
    for (size_t i = 0; i < COUNT_OF(spacers); i++)
        if (str_strip_prefix(text, spacers[i]))
            return ' ';
    return 0;
}

/*
 * Copies the digits and the decimal mark to `plain`, as C writes them, and returns their end, or
 * NULL. The first mark is taken to separate thousands when it can.
 */
static char *take_mantissa(struct str *text, char *plain, struct csv_number *number)
{
    struct str first = take_digits(text);
    bool may_group = first.size >= 1 && first.size <= GROUP_DIGITS && first.data[0] != '0';
    char grouping = 0;
    size_t groups = 0;

    plain = mempcpy(plain, first.data, first.size);
    for (char mark; (mark = take_mark(text)); grouping = mark, groups++) {
        struct str digits = take_digits(text);

        if (!may_group || digits.size != GROUP_DIGITS || (groups && mark != grouping) ||
            (text->size && is_exponent_mark(text->data[0]))) {
            number->decimal_mark = mark;
            *plain++ = '.';
            return mark != ' ' && mark != grouping ? mempcpy(plain, digits.data, digits.size)
                                                   : NULL;
        }
        plain = mempcpy(plain, digits.data, digits.size);
    }
    if (groups == 1 && grouping != ' ')
        number->doubtful_mark = grouping;
    else if (groups && grouping != ' ')
        number->decimal_mark = grouping == '.' ? ',' : '.';
    return plain;
}

static __attribute__((noinline)) bool read_any(struct str field, struct csv_number *number)
{
    char plain[MAX_NUMBER_BYTES], *end = plain;

    *number = (struct csv_number){ 0 };
    if (!field.size || field.size > sizeof(plain))
        return false;
    if (!is_digit(field.data[0]) && !str_strip_prefix(&field, "+") &&
        (str_strip_prefix(&field, "-") || str_strip_prefix(&field, "\u2212")))
        *end++ = '-';
    end = take_mantissa(&field, end, number);
    if (!end || (field.size && !is_exponent_mark(field.data[0])))
        return false;
    end = mempcpy(end, field.data, field.size);
    return str_to_real((struct str){ plain, (size_t)(end - plain) }, &number->value);
}

static const char *add_digits(const char *at, const char *end, uint64_t *value)
{
    for (; at < end && is_digit(*at); at++)
        *value = *value * 10 + (uint64_t)(*at - '0');
    return at;
}

/*
 * What programs write is read in one pass: one multiplication or division of exact numbers rounds
 * as strtod does. Everything else goes to read_any.
 */
bool csv_read_number(struct str field, struct csv_number *number)
{
    static const double powers[EXACT_POWER + 1] = {
        1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
        1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
    };
    uint64_t digits = 0, exponent = 0;
    const char *end = field.data + field.size, *at = add_digits(field.data, end, &digits);
    ptrdiff_t whole_count = at - field.data, power = 0;
    char mark = 0;

    if (at < end && (*at == '.' || *at == ',')) {
        const char *fraction = at + 1;

        mark = *at;
        at = add_digits(fraction, end, &digits);
        power = fraction - at;
    }
    if (!whole_count || whole_count - power > EXACT_DIGITS ||
        (at == end && power == -GROUP_DIGITS && whole_count <= GROUP_DIGITS))
        return read_any(field, number);
    if (end - at == sizeof("e+00") - 1 && is_exponent_mark(at[0]) &&
        (at[1] == '+' || at[1] == '-')) {
        bool is_negative = at[1] == '-';

        at = add_digits(at + 2, end, &exponent);
        power += is_negative ? -(ptrdiff_t)exponent : (ptrdiff_t)exponent;
    }
    if (at != end || power < -EXACT_POWER || power > EXACT_POWER)
        return read_any(field, number);

    double value = (double)(int64_t)digits;

    *number =
        (struct csv_number){ power < 0 ? value / powers[-power] : value * powers[power], mark };
    return true;
}
