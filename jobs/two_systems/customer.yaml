# yaml-language-server: $schema=../../conf/job.schema.json
# One customer from two systems. `varve load jobs/two_systems` loads both first. A change in either
# makes a version, and the credit limit is null while the ERP does not know the customer.
key: [customer_id]
joined:
  base: crm           # A customer is present while the CRM has it.
  with: [erp]         # Joined on the key, with all its columns.
