#include "task_tag.h"

#include <stdlib.h>
#include <string.h>

#define TASK_THREAD "Executor task launch worker"

/* The number after `label`, plus one; 0 when there is none that fits in `bits`. */
static uint64_t number_after(const char *text, const char *label, int bits)
{
    const char *found = strstr(text, label);
    uint64_t number = 0;

    if (!found || !strspn(found += strlen(label), "0123456789"))
        return 0;
    for (; *found >= '0' && *found <= '9' && !(number >> bits); found++)
        number = number * 10 + (uint64_t)(*found - '0');
    return (number + 1) >> bits ? 0 : number + 1;
}

/*
 * Spark 2.2 to 3.0:  Executor task launch worker for task 42
 * Spark 3.1 on:      Executor task launch worker for task 3.0 in stage 7.0 (TID 42)
 */
uint64_t tag_take_from_name(char *name)
{
    if (strncmp(name, TASK_THREAD " for ", strlen(TASK_THREAD " for ")) != 0)
        return TAG_NONE;

    uint64_t stage = number_after(name, " in stage ", 64 - TAG_TASK_BITS);
    uint64_t task =
        number_after(name, strstr(name, "(TID ") ? "(TID " : " for task ", TAG_TASK_BITS);

    if (!task)
        return TAG_NONE;
    name[strlen(TASK_THREAD)] = '\0';
    return stage << TAG_TASK_BITS | task;
}
