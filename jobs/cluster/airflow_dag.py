"""Loads a folder of dimensions each night. Needs apache-airflow-providers-apache-spark."""

from datetime import datetime, timedelta

from airflow import DAG
from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator

with DAG(
    dag_id="dimensions",
    start_date=datetime(2025, 1, 1),
    schedule="0 2 * * *",
    # The ledger knows what is pending, so one run makes up for any that were missed.
    catchup=False,
    max_active_runs=1,
):
    SparkSubmitOperator(
        task_id="load",
        conn_id="spark_default",
        application="hdfs:///etl/varve.jar",
        java_class="dev.varve.cli.Main",
        application_args=[
            "load",
            "hdfs:///etl/dimensions",
            "--parallel",
            "4",
            "--report",
            "hdfs:///etl/reports/{{ dag_run.start_date | ts_nodash }}.jsonl",
        ],
        packages="io.delta:delta-spark_4.1_2.13:4.4.1",
        conf={
            "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
            "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        },
        # A load commits whole or not at all, so a retry is safe.
        retries=2,
        retry_delay=timedelta(minutes=10),
    )
