"""Stage 0 burns two seconds in Python. In stage 1 the JVM hashes rows on their way to Python."""

import time

from pyspark.sql import SparkSession
from pyspark.sql.functions import udf


def burn(_):
    start = time.process_time()
    while time.process_time() - start < 2:
        sum(range(10000))


spark = SparkSession.builder.getOrCreate()
spark.sparkContext.parallelize([1], 1).foreach(burn)
texts = spark.range(0, 400, 1, 1).selectExpr("sha2(repeat(string(id), 30000), 512) AS text")
texts.filter(udf(lambda text: False, "boolean")("text")).collect()
