add_layer()
configure_file(spark-hook.sh ${FLOCKPROF_AGENT_DIR}/spark-hook.sh COPYONLY)
