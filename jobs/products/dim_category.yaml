# yaml-language-server: $schema=../../conf/job.schema.json
# Each category with its department's name over time. It is an input of dim_product in turn.
key: [category_code]
joined:
  base: category
  with:
    - job: department
      by: [department_code]
