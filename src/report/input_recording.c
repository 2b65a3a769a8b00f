/* A recording made by `flockprof run`. */
#include "base/map.h"
#include "base/units.h"
#include "report/load.h"
#include "report/readers.h"
#include "store/recording.h"

struct replay {
    struct arena arena;
    struct readers *readers;
    struct int_map indexes_by_id;
};

static bool recognises(const struct input *input)
{
    return recording_is_sqlite(input->head);
}

static void read_run(struct profile *profile, struct recording *recording, struct str name)
{
    struct row_cursor *rows = recording_rows(recording, TABLE_RUN);
    const struct run_row *run = rows->row;

    if (!row_next(rows))
        return;
    profile->command = str_copy(&profile->arena, str_of_wire(run->command));
    profile->start_ns = int_or(run->job_start_ns, run->start_ns);
    profile->end_ns = int_or(run->job_end_ns, run->end_ns);
    profile->exit_status = run->exit_status;
    if (run->complete != 1)
        profile_note(profile,
                     "%.*s ends at %s, before its run did: the recorder is still at work, was "
                     "killed, or ran out of disk",
                     STR_ARG(name), human_date(run->end_ns / NS_PER_MS).text);
}

static void read_notes(struct profile *profile, struct recording *recording)
{
    for (struct row_cursor *rows = recording_rows(recording, TABLE_NOTES); row_next(rows);)
        profile_note(profile, "%.*s", STR_ARG(((const struct note_row *)rows->row)->text));
}

static void add_record(void *context, const struct row_cursor *record)
{
    struct replay *replay = context;
    int64_t index = int_map_get(&replay->indexes_by_id, int_or(record->stream_id, 0));

    if (index != INT_NULL)
        readers_add(replay->readers, (size_t)index, record->type, record->row);
}

static void read_records(struct profile *profile, struct recording *recording)
{
    struct replay replay = { .readers = readers_begin(profile) };

    for (struct row_cursor *rows = recording_rows(recording, TABLE_STREAMS); row_next(rows);) {
        const struct stream_row *row = rows->row;
        struct record_stream stream = { .node = str_of_wire(row->node),
                                        .agent = str_of_wire(row->agent),
                                        .pid = row->pid,
                                        .start_ns = row->start_ns,
                                        .end_ns = row->end_ns };

        *int_map_slot(&replay.indexes_by_id, &replay.arena, int_or(rows->id, 0)) =
            (int64_t)readers_add_stream(replay.readers, stream);
    }
    recording_replay(recording, add_record, &replay);
    readers_finish(replay.readers);
    arena_release(&replay.arena);
}

static bool load(struct profile *profile, const struct input *input, struct error *err)
{
    struct recording *recording = recording_open(input->location.path.data, err);
    struct error damage = { 0 };

    if (!recording)
        return false;
    read_run(profile, recording, input->given);
    read_notes(profile, recording);
    read_records(profile, recording);
    if (!recording_is_sound(recording, &damage))
        profile_note(profile, "%.*s: %s; what comes before was read", STR_ARG(input->given),
                     damage.message);
    recording_close(recording);
    return true;
}

const struct input_kind recording_input = { "a recording", recognises, load };
