# yaml-language-server: $schema=../conf/job.schema.json
# An HR export with ranges of its own. The second file moves Ada's promotion from March to April, and
# cancels Bo's transfer, whose row is withdrawn: it ends where it starts. Chen is left out, and keeps
# the history that the first file gave. Dara's promotion in 2060 is held.
key: [employee_id]
target:
  path: ../warehouse/dim_employee
timelines:
  path: data/employees/{date}.csv
  from: start_date
  to: end_date
  end: inclusive      # The export gives a range's last day.

type: 2
layout:
  time: date
