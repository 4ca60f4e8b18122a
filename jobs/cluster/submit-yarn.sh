#!/usr/bin/env bash
# Loads a folder of jobs on YARN in cluster mode. Relative paths in the jobs start at that folder.
#   jobs/cluster/submit-yarn.sh hdfs:///etl/dimensions hdfs:///etl/reports/tonight.jsonl
set -euo pipefail
jobs=${1:?the folder of job files} report=${2:?where to write the report}

exec spark-submit \
  --master yarn --deploy-mode cluster \
  --name varve \
  --conf spark.yarn.maxAppAttempts=1 \
  --packages io.delta:delta-spark_4.1_2.13:4.4.1 \
  --conf spark.sql.extensions=io.delta.sql.DeltaSparkSessionExtension \
  --conf spark.sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog \
  "$(dirname "$0")/../../target/varve.jar" \
  load "$jobs" --parallel 4 --report "$report"
