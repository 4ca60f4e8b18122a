# yaml-language-server: $schema=../../conf/job.schema.json
# The department D2 is renamed on April 1.
key: [department_code]
