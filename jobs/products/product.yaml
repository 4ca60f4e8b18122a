# yaml-language-server: $schema=../../conf/job.schema.json
# The apple moves from the category FR to SN on March 1.
key: [sku]
