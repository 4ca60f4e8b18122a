#!/usr/bin/env bash
# Loads a folder of jobs on Kubernetes in cluster mode. The image is Spark 4.1 with the connector
# for your storage, and with varve.jar in /opt/varve.
#   KUBERNETES_API=https://... IMAGE=... jobs/cluster/submit-kubernetes.sh s3a://etl/dimensions s3a://etl/reports/tonight.jsonl
set -euo pipefail
jobs=${1:?the folder of job files} report=${2:?where to write the report}

# A job file can say "password: ${DB_PASSWORD}" and take it from a secret, with:
#   --conf spark.kubernetes.driver.secretKeyRef.DB_PASSWORD=warehouse-db:password
exec spark-submit \
  --master "k8s://${KUBERNETES_API:?the address of the API server}" --deploy-mode cluster \
  --name varve --class dev.varve.cli.Main \
  --conf "spark.kubernetes.container.image=${IMAGE:?the container image}" \
  --conf spark.kubernetes.authenticate.driver.serviceAccountName=spark \
  --conf spark.jars.ivy=/tmp/ivy \
  --packages io.delta:delta-spark_4.1_2.13:4.4.1 \
  --conf spark.sql.extensions=io.delta.sql.DeltaSparkSessionExtension \
  --conf spark.sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog \
  local:///opt/varve/varve.jar \
  load "$jobs" --parallel 4 --report "$report"
