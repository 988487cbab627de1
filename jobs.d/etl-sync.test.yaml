- name: hands the day to the program
  env: {ETL_COMMAND: load-orders}
  at: 2027-01-04 02:00
  expect:
    status: ok
    sinks:
      command: {count: 1, keys: {run.1: {equals: 2027-01-04}}}

- name: alerts when the program fails
  at: 2027-01-04 02:00
  sinks:
    command: {error: exit status 3}
  expect: {status: failed, alerts: {count: 1, contains: exit status 3}}
