"""Answer a CSV table of questions and contexts on Spark, and write it as Parquet with two more columns.

    spark-submit examples/answer_on_spark.py examples/questions.csv answers

Each worker needs this package, pandas and pyarrow.
"""

import sys

from pyspark.sql import SparkSession
from pyspark.sql.types import StructType

from bidaf_keras import Reader

if len(sys.argv) != 3:
    sys.exit(__doc__)
source, output = sys.argv[1:]


def with_answers(tables):
    reader = Reader.load(threads=1)  # Spark already runs a task on each core
    for table in tables:
        answers = reader.answer_many(table, on_error="skip")
        yield table.assign(prediction=[one.answer for one in answers], score=[one.score for one in answers])


spark = SparkSession.builder.getOrCreate()
rows = spark.read.csv(source, header=True, multiLine=True, escape='"')
schema = StructType(list(rows.schema)).add("prediction", "string").add("score", "double")
# A file with line breaks in its cells is read as one piece, so share it out.
rows.repartition(spark.sparkContext.defaultParallelism).mapInPandas(with_answers, schema).write.parquet(output)
