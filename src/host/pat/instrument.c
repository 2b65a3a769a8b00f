#include "host/pat/instrument.h"

const char *instrument_name(enum instrument instrument)
{
    static const char *const names[INSTRUMENT_COUNT] = { "cpustat",   "memstat", "netstat",
                                                         "iostat",    "vmstat",  "jvms",
                                                         "java-stat", "perf" };

    return names[instrument];
}

const char *instrument_file(enum instrument instrument)
{
    return instrument == INSTRUMENT_PERF ? "perfout" : instrument_name(instrument);
}

enum instrument instrument_of_file(struct str name)
{
    enum instrument instrument = 0;

    if (!str_strip_suffix(&name, ".gz"))
        str_strip_suffix(&name, ".zst");
    while (instrument < INSTRUMENT_COUNT && !str_is(name, instrument_file(instrument)))
        instrument++;
    return instrument;
}

double pat_number(struct str word)
{
    const double implausible = 1e15;
    double digits = 0, scale = 0;

    for (size_t i = 0; i < word.size; i++) {
        char character = word.data[i];

        if (character >= '0' && character <= '9') {
            digits = digits * 10 + (character - '0');
            scale *= 10;
        } else if ((character == '.' || character == ',') && scale == 0) {
            scale = 1;
        } else {
            return REAL_NULL;
        }
    }

    double value = digits / fmax(scale, 1);

    return word.size && value < implausible ? value : REAL_NULL;
}

int64_t pat_stamp(struct str word)
{
    int64_t seconds;

    return str_to_int(word, &seconds) && seconds > 0 && seconds <= UINT32_MAX ? seconds : INT_NULL;
}
