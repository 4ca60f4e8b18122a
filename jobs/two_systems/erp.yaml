# yaml-language-server: $schema=../../conf/job.schema.json
# The ERP knows those with an account. Ada has one from February 1 to April 1.
key: [customer_id]
