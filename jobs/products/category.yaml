# yaml-language-server: $schema=../../conf/job.schema.json
# The category FR moves from the department D1 to D2 on February 1.
key: [category_code]
