#include "io/csv.h"

/* Up to this many digits, and this power of ten, a double holds both exactly. */
enum { EXACT_DIGITS = 15, EXACT_POWER = 22, MAX_NUMBER_BYTES = 100 };

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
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

    if (!text->size || text->data[0] == 'e' || text->data[0] == 'E')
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

struct decimal {
    char digits[MAX_NUMBER_BYTES];
    size_t count;
    int64_t exponent;
};

static void add_digits(struct decimal *decimal, struct str digits)
{
    for (size_t i = 0; i < digits.size; i++)
        decimal->digits[decimal->count++] = digits.data[i];
}

/* One multiplication or division of exact numbers rounds as strtod does, and is much faster. */
static bool decimal_to_real(const struct decimal *decimal, double *value)
{
    static const double powers[EXACT_POWER + 1] = {
        1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
        1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
    };

    if (decimal->count <= EXACT_DIGITS && llabs(decimal->exponent) <= EXACT_POWER) {
        int64_t whole = 0;

        for (size_t i = 0; i < decimal->count; i++)
            whole = whole * 10 + (decimal->digits[i] - '0');
        *value = decimal->exponent < 0 ? (double)whole / powers[-decimal->exponent]
                                       : (double)whole * powers[decimal->exponent];
        return true;
    }

    char text[MAX_NUMBER_BYTES + 8], *end = mempcpy(text, decimal->digits, decimal->count);
    int64_t size = llabs(decimal->exponent);

    *end++ = 'e';
    *end++ = decimal->exponent < 0 ? '-' : '+';
    for (int64_t unit = 1000; unit; unit /= 10)
        *end++ = (char)('0' + size / unit % 10);
    *end = '\0';
    *value = strtod(text, NULL);
    return isfinite(*value);
}

static bool take_exponent(struct str text, struct decimal *decimal)
{
    int64_t exponent = 0;

    if (text.size &&
        ((text.data[0] != 'e' && text.data[0] != 'E') ||
         !str_to_int(str_skip(text, 1), &exponent) || exponent < -999 || exponent > 999))
        return false;
    decimal->exponent += exponent;
    return true;
}

/* Reads the digits and marks. The first mark separates thousands when it can. */
static bool take_mantissa(struct str *text, struct decimal *decimal, struct csv_number *number)
{
    struct str first = take_digits(text);
    bool may_group = first.size >= 1 && first.size <= 3 && first.data[0] != '0';
    char grouping = 0;
    size_t groups = 0;

    add_digits(decimal, first);
    for (char mark; (mark = take_mark(text));) {
        struct str digits = take_digits(text);
        bool before_exponent = text->size && (text->data[0] | 0x20) == 'e';

        add_digits(decimal, digits);
        if (may_group && digits.size == 3 && !before_exponent && (!groups || mark == grouping)) {
            grouping = mark;
            groups++;
            continue;
        }
        number->decimal_mark = mark;
        decimal->exponent = -(int64_t)digits.size;
        return mark != ' ' && mark != grouping && decimal->count;
    }
    if (groups == 1 && grouping != ' ')
        number->doubtful_mark = grouping;
    else if (groups && grouping != ' ')
        number->decimal_mark = grouping == '.' ? ',' : '.';
    return decimal->count > 0;
}

bool csv_read_number(struct str field, struct csv_number *number)
{
    struct decimal decimal;
    int64_t whole = 0;
    size_t length = 0;

    while (length < MIN(field.size, EXACT_DIGITS) && is_digit(field.data[length]))
        whole = whole * 10 + (field.data[length++] - '0');
    *number = (struct csv_number){ .value = (double)whole };
    if (length == field.size)
        return length > 0;

    bool negative = str_strip_prefix(&field, "-") || str_strip_prefix(&field, "\u2212");

    if (!negative)
        str_strip_prefix(&field, "+");
    decimal.count = 0;
    decimal.exponent = 0;
    if (field.size > MAX_NUMBER_BYTES || !take_mantissa(&field, &decimal, number) ||
        !take_exponent(field, &decimal) || !decimal_to_real(&decimal, &number->value))
        return false;
    number->value = negative ? -number->value : number->value;
    return true;
}
