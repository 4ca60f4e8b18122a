# yaml-language-server: $schema=../../conf/job.schema.json
# The CRM knows every customer. Ada moves on March 1.
key: [customer_id]
