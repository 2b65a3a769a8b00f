"""The job that wrote nightly-orders.zstd. One customer has most orders, and one task fails once."""

from collections.abc import Iterator

from pyspark import TaskContext
from pyspark.sql import SparkSession


def send(index: int, rows: Iterator[object]) -> Iterator[int]:
    if index == 2 and TaskContext.get().attemptNumber() == 0:
        raise ConnectionError("the billing service closed the connection")
    yield sum(1 for _ in rows)


spark = SparkSession.builder.appName("nightly-orders").getOrCreate()
describe = spark.sparkContext.setJobDescription

describe("Load orders")
spark.range(0, 1_200_000, 1, 4).selectExpr(
    "id", "if(id % 10 < 8, 0, id % 5000) AS customer", "id % 997 AS cents"
).write.parquet("/tmp/warehouse/orders")
spark.read.parquet("/tmp/warehouse/orders").createOrReplaceTempView("orders")
spark.range(0, 5000, 1, 2).selectExpr(
    "id AS customer", "concat('region-', id % 12) AS region"
).createOrReplaceTempView("customers")

describe("Sign receipts")
spark.sql(
    """SELECT region, max(sha2(repeat(concat(id, region), 100), 512)) AS receipt
       FROM orders JOIN customers USING (customer) GROUP BY region"""
).collect()

describe("Send invoices")
totals = spark.sql("SELECT customer, sum(cents) FROM orders GROUP BY customer")
totals.rdd.mapPartitionsWithIndex(send).sum()
spark.stop()
