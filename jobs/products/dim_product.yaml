# yaml-language-server: $schema=../../conf/job.schema.json
# A chain of joins: product, category, department. `varve load jobs/products` loads the inputs first.
# The pear's own row never changes, yet it gets a version when its category moves to another
# department, and one when that is renamed. The apple has left the category by then.
key: [sku]
joined:
  base: product
  with:
    - job: dim_category
      by: {category: category_code}       # The product's column, and the category's key.
      columns: [category_name, department_name]
