# yaml-language-server: $schema=../../conf/job.schema.json
# Loaded once. The same file again changes nothing, and a longer calendar is refused unless forced:
#   ./varve load jobs/classic/static.yaml --source jobs/classic/data/static/longer.csv --force
key: [day]
target:
  path: ../../warehouse/static
snapshots:
  path: data/static/calendar.csv

type: static
types:
  day: date
