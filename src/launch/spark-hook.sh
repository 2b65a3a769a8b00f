# shellcheck shell=bash
# Every bash script of a job under `flockprof run` reads this file first, through BASH_ENV. Spark's
# launcher is one, however it is called, and gets the settings that the run needs added to its own.
if [[ -n ${FLOCKPROF_BASH_ENV-} ]]; then
    # bash expands BASH_ENV in the same way.
    eval "flockprof_text=\"$FLOCKPROF_BASH_ENV\""
    # shellcheck disable=SC1090,SC2154
    [[ ! -r $flockprof_text ]] || . "$flockprof_text"
    unset flockprof_text
fi
if [[ ${1-} == org.apache.spark.deploy.SparkSubmit && -x ${FLOCKPROF_PROGRAM-} ]] &&
    flockprof_text=$("$FLOCKPROF_PROGRAM" run --spark-hook $$ -- "$@"); then
    eval "set -- $flockprof_text"
    unset flockprof_text
fi
